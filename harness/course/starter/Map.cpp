// Map, on curses.
//
// Curses is not safe to enter twice, yet games draw from signal handlers and threads. So every use
// of it happens inside a Turn, which holds off both. Waiting for a key happens outside of one.
#include "Map.h"

#include <pthread.h>
#include <signal.h>
#include <sys/select.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>

namespace {

constexpr int ESCAPE = 27, DELETE = 127, LONGEST_MESSAGE = 110;
constexpr int HUNG_UP = -2;
enum Colour { GOLD = 1, CROWD };

class Turn {
 public:
  Turn() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask_);
    mutex_.lock();
  }
  ~Turn() {
    mutex_.unlock();
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

  // Gives up the turn until a key or a signal comes. Returns whether it was a key.
  bool wait() {
    fd_set input;
    FD_ZERO(&input);
    FD_SET(STDIN_FILENO, &input);
    mutex_.unlock();
    const int ready = pselect(1, &input, nullptr, nullptr, nullptr, &mask_);
    mutex_.lock();
    return ready > 0;
  }

 private:
  static std::mutex mutex_;
  sigset_t mask_;
};

std::mutex Turn::mutex_;

// A box over the board, for as long as this object lives. A notice may come on top of a question.
struct Dialog {
  Dialog(const char* text, const char* help);
  ~Dialog();
  const char *text, *help;
  Dialog* below;
};

Dialog* top_dialog;
const unsigned char* shown;
int shown_rows, shown_cols;
int maps;     // how many exist; the last to go gives the terminal back
pid_t owner;  // a forked child leaves the terminal alone

chtype look_of(unsigned char square) {
  if (const unsigned players = square & G_ANYP) {
    const bool crowded = players & (players - 1);
    return ('1' + __builtin_ctz(players)) | A_REVERSE | (crowded ? COLOR_PAIR(CROWD) : 0);
  }
  if (square & (G_GOLD | G_FOOL)) return 'G' | A_BOLD | COLOR_PAIR(GOLD);
  return square & G_WALL ? ACS_CKBOARD : ' ';
}

void paint_dialog(const Dialog& dialog) {
  const int length = strlen(dialog.text);
  const int width = std::max(1, std::min(std::max<int>(length, strlen(dialog.help)), COLS - 4));
  const int lines = std::max(1, std::min((length + width - 1) / width, LINES - 3));
  const int top = std::max(0, (std::min(LINES, shown_rows) - lines - 3) / 2);
  const int left = std::max(0, (std::min(COLS, shown_cols) - width - 4) / 2);
  attron(A_REVERSE);
  for (int row = 0; row < lines + 3; ++row) mvhline(top + row, left, ' ' | A_REVERSE, width + 4);
  for (int at = 0; at < std::min(length, lines * width); ++at) {
    const unsigned char letter = dialog.text[at];
    const bool plain = letter >= ' ' && letter < DELETE;
    mvaddch(top + 1 + at / width, left + 2 + at % width, (plain ? letter : '?') | A_BOLD);
  }
  mvaddnstr(top + 1 + lines, left + 2, dialog.help, width);
  attroff(A_REVERSE);
}

void paint() {
  erase();
  for (int row = 0; row < std::min(shown_rows, LINES); ++row)
    for (int col = 0; col < std::min(shown_cols, COLS); ++col)
      mvaddch(row, col, look_of(shown[row * shown_cols + col]));
  if (shown_rows > LINES || shown_cols > COLS)
    mvprintw(LINES - 1, 0, " Enlarge the window to %dx%d. ", shown_cols, shown_rows);
  if (top_dialog) paint_dialog(*top_dialog);
  refresh();
}

Dialog::Dialog(const char* text, const char* help) : text(text), help(help) {
  Turn turn;
  below = std::exchange(top_dialog, this);
  paint();
}

Dialog::~Dialog() {
  Turn turn;
  Dialog** link = &top_dialog;
  while (*link != this) link = &(*link)->below;
  *link = below;
  paint();
}

// The next key, ERR after a signal handler has run, or HUNG_UP.
int read_key() {
  Turn turn;
  for (int empty_reads = 0; empty_reads < 100; ++empty_reads) {
    int key = getch();
    if (key == ERR) {
      const bool ready = turn.wait();
      key = getch();
      if (key == ERR && !ready) return ERR;
    }
    if (key == KEY_RESIZE) paint();
    if (key != ERR) return key == KEY_RESIZE ? ERR : key;
  }
  return HUNG_UP;  // the terminal is always ready, and never has a key
}

void give_terminal_back() {
  if (getpid() == owner && !isendwin()) endwin();
}

void take_terminal() {
  if (owner) return;  // the next refresh takes it again
  initscr();
  cbreak();
  noecho();
  keypad(stdscr, TRUE);
  nodelay(stdscr, TRUE);
  set_escdelay(50);
  curs_set(0);
  start_color();
  use_default_colors();
  init_pair(GOLD, COLOR_YELLOW, -1);
  init_pair(CROWD, COLOR_RED, -1);
  owner = getpid();
  atexit(give_terminal_back);
}

}  // namespace

Map::Map(const unsigned char* board, int rows, int cols) : board_(board), rows_(rows), cols_(cols) {
  if (!board || rows < 1 || cols < 1) throw std::invalid_argument("a Map needs a board");
  {
    Turn turn;
    ++maps;
    take_terminal();
  }
  drawMap();
}

Map::Map(const char* board, int rows, int cols)
    : Map(reinterpret_cast<const unsigned char*>(board), rows, cols) {}

Map::Map(const Map& other) : Map(other.board_, other.rows_, other.cols_) {}

Map::~Map() {
  Turn turn;
  if (--maps == 0) give_terminal_back();
}

void Map::drawMap() {
  Turn turn;
  shown = board_;
  shown_rows = rows_;
  shown_cols = cols_;
  paint();
}

void Map::postNotice(const char* text) {
  const Dialog dialog(text, "Press space.");
  for (int key = ERR; key != ' ' && key != HUNG_UP;) key = read_key();
}

int Map::getKey() {
  const int key = read_key();
  return key == HUNG_UP ? 'Q' : key;
}

unsigned int Map::getPlayer(unsigned int mask) {
  if (!(mask & G_ANYP)) {
    postNotice("There is nobody to choose.");
    return 0;
  }
  std::string question = "Which player?";
  for (int player = 0; player < 5; ++player)
    if (mask & 1u << player) question += " " + std::to_string(player + 1);
  const Dialog dialog(question.c_str(), "Press a number, or Esc.");
  for (;;) {
    const int key = read_key();
    if (key == ESCAPE || key == HUNG_UP) return -1;
    if (key >= '1' && key <= '5' && (mask & 1u << (key - '1'))) return 1u << (key - '1');
  }
}

std::string Map::getMessage() {
  char text[LONGEST_MESSAGE + 1] = "";
  const Dialog dialog(text, "Type a message, then Enter or Esc.");
  for (int length = 0;;) {
    const int key = read_key();
    if (key == ESCAPE || key == HUNG_UP) return "";
    if (key == '\n' || key == '\r' || key == KEY_ENTER) return text;
    Turn turn;
    if (key == KEY_BACKSPACE || key == DELETE || key == '\b') {
      if (length > 0) text[--length] = 0;
    } else if (key >= ' ' && key < DELETE && length < LONGEST_MESSAGE) {
      text[length++] = key;
    }
    paint();
  }
}
