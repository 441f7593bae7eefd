// The TestMap protocol for C++ games.
//
// All state is per process, not per Map: games copy their Map, make a new one for each frame, and
// call it from signal handlers and threads. drawMap and postNotice neither allocate nor lock.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "Map.h"
#include "kit.h"

namespace {

constexpr int KEYS = 3, RECORDS = 4;
constexpr int END_OF_FILE = -1, ESCAPE = 27;
constexpr int LONGEST_SIDE = 1000;
constexpr int READS_PAST_THE_END = 100;  // a game that ignores this many Qs is stopped

int events = -1;
pid_t owner;  // the process that made the Map; its forks write no last record
const unsigned char* board;
size_t board_size;
unsigned char* frame;  // two integers, then the board as last seen
std::atomic<int32_t> draws, notices;
std::atomic<bool> writing;

void write_all(int fd, const void* data, size_t size) {
  const char* next = static_cast<const char*>(data);
  while (size > 0) {
    ssize_t done = write(fd, next, size);
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) return;
    next += done;
    size -= done;
  }
}

void write_frame(int32_t first, int32_t second, const unsigned char* source) {
  const int32_t head[] = {first, second};
  writing = true;
  memcpy(frame, head, sizeof head);
  if (source) memcpy(frame + sizeof head, source, board_size);
  write_all(RECORDS, frame, sizeof head + board_size);
  writing = false;
}

// One record, then one byte. A signal that interrupts the read does not earn a second record.
int read_byte() {
  static int past_the_end;
  if (past_the_end == 0) {
    write_frame(draws, notices, board);
    unsigned char byte;
    ssize_t got;
    do got = read(KEYS, &byte, 1);
    while (got < 0 && errno == EINTR);
    if (got == 1) return byte;
  }
  if (++past_the_end > READS_PAST_THE_END) _exit(1);
  return END_OF_FILE;
}

void write_last_record() {
  size_t size;
  if (getpid() == owner && !writing) write_frame(draws, notices, goldchase_kit::live_board(&size));
}

// Runs before the game's own static constructors, so the last record follows their destructors.
[[gnu::constructor(101)]] void begin() {
  signal(SIGPIPE, SIG_IGN);
  atexit(write_last_record);
  if (const char* number = getenv("GOLDCHASE_EVENTS")) events = atoi(number);
  goldchase_kit::event("offers",
                       goldchase_kit::shim_offers ? goldchase_kit::shim_offers() : "notices");
}

}  // namespace

void goldchase_kit::event(const char* word, const char* text) {
  if (events < 0) return;
  const int saved = errno;
  char line[4096];  // one write of at most PIPE_BUF bytes, so that lines never interleave
  char* end = stpcpy(line, word);
  *end++ = ' ';
  for (; text && *text && end < line + sizeof line - 3; ++text) {
    if (*text == '\\' || *text == '\n') *end++ = '\\';
    *end++ = *text == '\n' ? 'n' : *text;
  }
  *end++ = '\n';
  write_all(events, line, end - line);
  errno = saved;
}

const unsigned char* goldchase_kit::live_board(size_t* size) {
  *size = board_size;
  if (!board) return nullptr;
  const int saved = errno;
  const uintptr_t start = reinterpret_cast<uintptr_t>(board), slack = start % getpagesize();
  const bool mapped = msync(reinterpret_cast<void*>(start - slack), slack + board_size, MS_ASYNC) == 0;
  errno = saved;
  return mapped ? board : nullptr;
}

Map::Map(const char* squares, int rows, int cols)
    : Map(reinterpret_cast<const unsigned char*>(squares), rows, cols) {}

Map::Map(const unsigned char* squares, int rows, int cols) {
  board = squares;
  if (frame) {
    ++draws;  // the real constructor draws
    return;
  }
  if (fcntl(KEYS, F_GETFD) < 0 || fcntl(RECORDS, F_GETFD) < 0) {
    fputs("This game was built with TestMap: run it through goldchase-harness.\n", stderr);
    exit(2);
  }
  const bool sane = rows > 0 && cols > 0 && rows <= LONGEST_SIDE && cols <= LONGEST_SIDE;
  board_size = sane ? size_t(rows) * cols : 0;
  frame = new unsigned char[2 * sizeof(int32_t) + board_size]();
  owner = getpid();
  if (goldchase_kit::shim_meets_board) goldchase_kit::shim_meets_board(board, board_size);
  write_frame(rows, cols, board);
}

void Map::drawMap() { ++draws; }

void Map::postNotice(const char* text) {
  goldchase_kit::event("notice", text);
  ++notices;
}

int Map::getKey() {
  const int byte = read_byte();
  return byte == END_OF_FILE ? 'Q' : byte;
}

// As in the course's Map: other keys are passed over, and giving up returns -1.
unsigned int Map::getPlayer(unsigned int mask) {
  mask &= 0x1f;
  if (mask == 0) {
    postNotice("There is nobody to choose.");
    return 0;
  }
  for (;;) {
    const int byte = read_byte();
    if (byte == END_OF_FILE || byte == ESCAPE) return -1;
    if (byte >= '1' && byte <= '5' && (mask & 1u << (byte - '1'))) return 1u << (byte - '1');
  }
}

std::string Map::getMessage() {
  std::string text;
  for (;;) {
    const int byte = read_byte();
    if (byte == END_OF_FILE || byte == ESCAPE) return "";
    if (byte == '\n' || byte == '\r') return text;
    text += char(byte);
  }
}
