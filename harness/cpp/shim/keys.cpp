// Waiting for a key as curses does: a signal may end the wait, and so may a time-out.
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/select.h>
#include <unistd.h>

#include "shim.h"

namespace shim {

using goldchase_kit::KEYS;
using goldchase_kit::Wait;

static int key_timeout_ms = -1;

// Some games signal the others whenever getKey returns, so that two of them would never rest.
constexpr int MOST_INTERRUPTIONS = 3;  // by each signal, until a key comes or the board changes
static unsigned char interruptions_by[NSIG];

static void forget_interruptions() {
  memset(interruptions_by, 0, sizeof interruptions_by);
}

// A handler that has run since the record was sent ends the wait, even if the key has come too.
// The order in which the harness did things then decides, and not the scheduler.
static Wait wait_for_key() {
  const KeepErrno keep;
  sigset_t all, usual;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);  // so that none comes between the test and the wait
  const timespec limit = to_timespec(key_timeout_ms * MILLISECOND);
  pollfd keys = {KEYS, POLLIN, 0};
  const timespec* const at_most = key_timeout_ms < 0 ? nullptr : &limit;
  const int ready = interrupted_by ? -1 : ppoll(&keys, 1, at_most, &usual);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);

  if (const uint64_t signals = __atomic_exchange_n(&interrupted_by, 0, __ATOMIC_RELAXED)) {
    static Checksum last_board;
    const Checksum board = Checksum::of_board();
    if (strcmp(board.digits, last_board.digits) != 0) forget_interruptions();
    last_board = board;
    bool ends_wait = signals & bit_of(SIGALRM);  // a timer starts no storm
    for (int number = 1; number < NSIG; ++number)
      if (signals & bit_of(number) && interruptions_by[number] < MOST_INTERRUPTIONS) {
        ++interruptions_by[number];
        ends_wait = true;
      }
    if (ends_wait) return Wait::NO_KEY;
  }
  return ready > 0 ? Wait::KEY_IS_READY : ready == 0 ? Wait::NO_KEY : Wait::TRY_AGAIN;
}

// ---- games that call curses themselves ----

// Without a screen, the rest of curses does nothing and returns ERR.
WRAP(void*, initscr, void) { return nullptr; }
WRAP(int, wgetch, void*) { return goldchase_kit::read_key(); }
WRAP(int, getch, void) { return goldchase_kit::read_key(); }

// A wait of no time at all would only burn the CPU.
WRAP(void, wtimeout, void*, int ms) { key_timeout_ms = ms == 0 ? 1 : ms; }
WRAP(void, timeout, int ms) { __wrap_wtimeout(nullptr, ms); }

WRAP(int, nodelay, void*, bool on) {
  __wrap_timeout(on ? 0 : -1);
  return 0;
}

WRAP(int, halfdelay, int tenths) {
  __wrap_timeout(100 * tenths);
  return 0;
}

WRAP(int, napms, int ms) { return __wrap_usleep(1000 * ms); }

// ---- games that wait for standard input and a queue at once ----

WRAP(int, poll, pollfd* fds, nfds_t count, int ms) {
  pollfd* keyboard = nullptr;
  for (nfds_t index = 0; index < count && board_known; ++index)
    if (fds[index].fd == STDIN_FILENO) keyboard = &fds[index];
  if (!keyboard) return __real_poll(fds, count, ms);
  goldchase_kit::ask_for_key();
  keyboard->fd = KEYS;
  const int ready = __real_poll(fds, count, ms);
  keyboard->fd = STDIN_FILENO;
  interrupted_by = 0;
  return ready;
}

WRAP(int, __poll_chk, pollfd* fds, nfds_t count, int ms, size_t) {
  return __wrap_poll(fds, count, ms);
}

WRAP(int, select, int count, fd_set* readable, fd_set* writable, fd_set* odd, timeval* limit) {
  if (!board_known || count < 1 || !readable || !FD_ISSET(STDIN_FILENO, readable))
    return __real_select(count, readable, writable, odd, limit);
  goldchase_kit::ask_for_key();
  FD_CLR(STDIN_FILENO, readable);
  FD_SET(KEYS, readable);
  const int ready = __real_select(count > KEYS ? count : KEYS + 1, readable, writable, odd, limit);
  if (FD_ISSET(KEYS, readable)) FD_SET(STDIN_FILENO, readable);
  FD_CLR(KEYS, readable);
  interrupted_by = 0;
  return ready;
}

}  // namespace shim
