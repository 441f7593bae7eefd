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

namespace goldchase_kit {

int events = -1;
Hooks hooks;

namespace {

constexpr int INTERRUPTED = -1, END_OF_FILE = -2;
constexpr int ESCAPE = 27, DELETE = 127;
constexpr unsigned PLAYERS = 0x1f;
constexpr int LONGEST_SIDE = 1000;
constexpr size_t LONGEST_MESSAGE = 110;  // as much as the course's dialog takes
constexpr int READS_PAST_THE_END = 100;  // a game that ignores this many Qs is stopped

pid_t owner;  // the process that made the Map; its forks write no last record
const unsigned char* board;
size_t board_size;
unsigned char* frame;  // two integers, then the board as last seen
unsigned char* drawn;  // the board as drawMap last saw it
std::atomic<int32_t> draws, notices;
std::atomic<bool> writing, record_sent;
std::atomic<bool> has_drawn, has_redrawn;  // since the last record; the second without a key
int past_the_end;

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

// The course's Map crashes on a null or stale pointer. Reading one byte does the same.
void touch(const void* address) { (void)*static_cast<const volatile char*>(address); }

// One record, then one byte. A read that is interrupted does not earn a second record.
int read_byte(bool interruptible) {
  while (past_the_end == 0) {
    ask_for_key();
    if (interruptible && hooks.wait_for_key) {
      const Wait wait = hooks.wait_for_key();
      if (wait == Wait::NO_KEY) return INTERRUPTED;
      if (wait == Wait::TRY_AGAIN) continue;
    }
    unsigned char byte;
    const ssize_t got = read(KEYS, &byte, 1);
    if (got == 1) {
      record_sent = false;
      return byte;
    }
    if (got == 0 || errno != EINTR) break;
    if (interruptible) return INTERRUPTED;
  }
  if (++past_the_end > READS_PAST_THE_END) _exit(1);
  return END_OF_FILE;
}

bool players_moved_since_drawn() {
  if (memcmp(drawn, board, board_size) == 0) return false;
  for (size_t at = 0; at < board_size; ++at)
    if ((drawn[at] ^ board[at]) & PLAYERS) return true;
  return false;
}

void write_last_record() {
  size_t size;
  if (getpid() == owner && !writing) write_frame(draws, notices, live_board(&size));
}

// Runs before the game's own static constructors, so the last record follows their destructors.
[[gnu::constructor(102)]] void start_kit() {
  signal(SIGPIPE, SIG_IGN);
  atexit(write_last_record);
  if (const char* number = getenv("GOLDCHASE_EVENTS")) events = atoi(number);
  event("offers", hooks.offers ? hooks.offers : "notices redraws");
}

}  // namespace

void event(const char* word, const char* text) {
  if (events < 0) return;
  const int saved = errno;
  char line[4096];  // one write of at most PIPE_BUF bytes, so that lines never interleave
  char* end = stpcpy(line, word);
  *end++ = ' ';
  for (; *text && end < line + sizeof line - 3; ++text) {
    if (*text == '\\' || *text == '\n') *end++ = '\\';
    *end++ = *text == '\n' ? 'n' : *text;
  }
  *end++ = '\n';
  write_all(events, line, end - line);
  errno = saved;
}

const unsigned char* live_board(size_t* size) {
  *size = board_size;
  if (!board) return nullptr;
  const int saved = errno;
  const uintptr_t start = reinterpret_cast<uintptr_t>(board), slack = start % getpagesize();
  void* const page = reinterpret_cast<void*>(start - slack);
  const bool mapped = msync(page, slack + board_size, MS_ASYNC) == 0;
  errno = saved;
  return mapped ? board : nullptr;
}

void show_board(const unsigned char* squares, int rows, int cols) {
  board = squares;
  if (frame) return draw();  // the course's constructor draws
  if (fcntl(KEYS, F_GETFD) < 0 || fcntl(RECORDS, F_GETFD) < 0) {
    fputs("This game was built with TestMap: run it through goldchase-harness.\n", stderr);
    exit(2);
  }
  const bool sane = rows > 0 && cols > 0 && rows <= LONGEST_SIDE && cols <= LONGEST_SIDE;
  board_size = sane ? size_t(rows) * cols : 0;
  frame = new unsigned char[2 * sizeof(int32_t) + board_size]();
  drawn = new unsigned char[board_size];
  memcpy(drawn, board, board_size);
  owner = getpid();
  if (hooks.first_map) hooks.first_map(board, board_size);
  write_frame(rows, cols, board);
}

void draw() {
  ++draws;
  if (!drawn) return;
  if (record_sent && !has_redrawn && memcmp(drawn, board, board_size) != 0) {
    has_redrawn = true;
    event("redrawn", "");
  }
  memcpy(drawn, board, board_size);
  has_drawn = true;
}

void post_notice(const char* text) {
  touch(text);
  if (hooks.before_notice) hooks.before_notice();
  event("notice", text);
  ++notices;
}

void ask_for_key() {
  if (record_sent || !frame) return;
  if (hooks.before_record) hooks.before_record();
  size_t size;
  const unsigned char* const squares = live_board(&size);  // a game may unmap it and then ask
  if (has_drawn.exchange(false) && squares && players_moved_since_drawn()) event("stale", "");
  has_redrawn = false;
  record_sent = true;
  write_frame(draws, notices, squares);
}

int read_key() {
  const int byte = read_byte(true);
  return byte == END_OF_FILE ? 'Q' : byte == '\r' ? '\n' : byte;
}

int read_player(unsigned mask) {
  for (;;) {
    const int byte = read_byte(false);
    if (byte == END_OF_FILE || byte == ESCAPE) return 0;
    if (byte >= '1' && byte <= '5' && (mask & 1u << (byte - '1'))) return byte - '0';
  }
}

std::string read_message() {
  std::string text;
  for (;;) {
    const int byte = read_byte(false);
    if (byte == END_OF_FILE || byte == ESCAPE) return "";
    if (byte == '\n' || byte == '\r') return text;
    const bool erases = byte == '\b' || byte == DELETE;
    if (erases && !text.empty()) text.pop_back();
    if (!erases && text.size() < LONGEST_MESSAGE) text += char(byte);
  }
}

}  // namespace goldchase_kit

// These use no member, so they also serve a game that is compiled with the course's own Map.h.
// They are weak, so that a Map which the student has added to can take their place.

[[gnu::weak]] Map::Map(const char* board, int rows, int cols) {
  goldchase_kit::show_board(reinterpret_cast<const unsigned char*>(board), rows, cols);
}

[[gnu::weak]] Map::Map(const unsigned char* board, int rows, int cols) {
  goldchase_kit::show_board(board, rows, cols);
}

[[gnu::weak]] void Map::drawMap() {
  goldchase_kit::touch(this);
  goldchase_kit::draw();
}

[[gnu::weak]] void Map::postNotice(const char* text) {
  goldchase_kit::touch(this);
  goldchase_kit::post_notice(text);
}

[[gnu::weak]] int Map::getKey() { return goldchase_kit::read_key(); }

[[gnu::weak]] unsigned int Map::getPlayer(unsigned int mask) {
  if ((mask & goldchase_kit::PLAYERS) == 0) {
    postNotice("There is nobody to choose.");
    return 0;
  }
  const int number = goldchase_kit::read_player(mask);
  return number ? 1u << (number - 1) : -1;
}

[[gnu::weak]] std::string Map::getMessage() { return goldchase_kit::read_message(); }
