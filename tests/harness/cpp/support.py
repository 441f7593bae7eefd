"""Small submissions. They use no header of the C++ library, and so compile quickly."""

from pathlib import PurePosixPath

from harness import MINE, Settings, Table
from harness.cpp.sources import Sources

BITS = "#define G_PLR0 0x01\n#define G_WALL 0x20\n#define G_GOLD 0x40\n#define G_FOOL 0x80\n"
# Shaped as the course's headers are: a Map that holds a Screen and a pointer to the board.
SCREEN_H = """
#ifndef SCREEN_H
#define SCREEN_H
#include <ncurses.h>
#include "goldchase.h"
class Screen {
  WINDOW* innerWindow;
 public:
  Screen(int h, int w); ~Screen();
  void panelRefresh(); void notice(const char* msg); int getKey();
};
#endif
"""
MAP_H = """
#ifndef MAP_H
#define MAP_H
#include "Screen.h"
class Map {
 public:
  Map(const char* mapmem, int l, int w);
  void drawMap(); void postNotice(const char* msg); int getKey();
 private:
  Screen theMap; const char* mapmem; int mapHeight;
};
#endif
"""
MAP_CPP = """
#include "Map.h"
Map::Map(const char* m, int l, int w) : theMap(l, w), mapmem(m), mapHeight(l) { drawMap(); }
void Map::drawMap() { theMap.panelRefresh(); }
void Map::postNotice(const char* msg) { theMap.notice(msg); }
int Map::getKey() { return theMap.getKey(); }
"""
SCREEN_CPP = """
#include "Screen.h"
Screen::Screen(int, int) { __builtin_trap(); }
Screen::~Screen() {}
void Screen::panelRefresh() {}
void Screen::notice(const char*) {}
int Screen::getKey() { return 0; }
"""
COURSE = {
    "goldchase.h": BITS,
    "Screen.h": SCREEN_H,
    "Map.h": MAP_H,
    "Screen.cpp": SCREEN_CPP,
    "Map.cpp": MAP_CPP,
}

# Enough of a game to be started and joined, on any map of up to 4000 squares.
GAME = """#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "Map.h"
struct Shared { int players, rows, size; char board[4000]; };
int main(int argc, char** argv) {
  int fd = shm_open("/small", O_RDWR | O_CREAT, 0600);
  ftruncate(fd, sizeof(Shared));
  Shared* game = (Shared*)mmap(0, sizeof *game, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  char* board = game->board;
  int seat = %(seat)s, gold, at = 0;
  if (seat < 0 || seat > 4) return 1;
  if (!game->players++) {
    FILE* map = fopen(%(map)s, "r");
    if (!map || fscanf(map, "%%d", &gold) != 1 || getc(map) < 0) return 1;
    for (int c; (c = getc(map)) > 0;)
      if (c == '\\n') ++game->rows; else board[game->size++] = c == '*' ? G_WALL : 0;
    for (int piece = 0; piece < gold; ++at) if (!board[at]) board[at] = piece++ ? G_FOOL : G_GOLD;
  }
  while (board[at]) ++at;
  board[at] = 1 << seat;
  Map view(board, game->rows, game->size / game->rows);
  %(then)s;
  while (view.getKey() != 'Q') {}
}
"""


def game(then="", map_='"mymap.txt"', seat="game->players"):
    """The game's source. `then` runs once it has made its Map, `view`."""
    return GAME % {"seat": seat, "map": map_, "then": then}


def write(folder, files):
    """A PurePosixPath among the contents makes a link."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, PurePosixPath):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def sources(files):
    return Sources({PurePosixPath(name): text.encode() for name, text in files.items()})


def first_notices(built):
    """What the first player posts before it asks for a key."""
    assert not built.build_failure, built.build_failure
    with Table(built, Settings(timeout=20)) as table:
        return list(table.start(MINE).link.events.notices)
