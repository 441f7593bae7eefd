// Signals: which of them cut a call short, and whom a game may send them to.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "shim.h"

namespace shim {

// ---- handlers ----

thread_local volatile uint64_t interrupted_by;

static struct sigaction games_actions[NSIG];

// Stands in for each handler that lacks SA_RESTART, so that getKey knows when one has run.
static void note_interruption(int number, siginfo_t* details, void* context) {
  interrupted_by |= bit_of(number);
  games_actions[number].sa_sigaction(number, details, context);
}

WRAP(int, sigaction, int number, const struct sigaction* action, struct sigaction* old) {
  if (number <= 0 || number >= NSIG) return __real_sigaction(number, action, old);
  const struct sigaction before = games_actions[number];
  struct sigaction ours;
  if (action && !(action->sa_flags & SA_RESTART) && action->sa_handler != SIG_DFL &&
      action->sa_handler != SIG_IGN && action->sa_sigaction != note_interruption) {
    ours = games_actions[number] = *action;
    ours.sa_sigaction = note_interruption;
    action = &ours;
  }
  const int result = __real_sigaction(number, action, old);
  if (result != 0 || !old) return result;
  if (old->sa_sigaction == note_interruption) old->sa_handler = before.sa_handler;
  if (old->sa_handler == on_crash) *old = {};
  return 0;
}

WRAP(int, siginterrupt, int number, int interrupts) {
  struct sigaction action;
  if (__real_siginterrupt(number, interrupts) != 0) return -1;
  __real_sigaction(number, nullptr, &action);
  return __wrap_sigaction(number, &action, nullptr);
}

// ---- sending ----

static char room_mark[100];  // "GOLDCHASE_ROOM=..."

static void start_signals() {
  if (const char* room = getenv("GOLDCHASE_ROOM"))
    snprintf(room_mark, sizeof room_mark, "GOLDCHASE_ROOM=%s", room);
}

// One that has ended but has not been waited for has no environment, and comes to no harm.
static bool is_in_room(pid_t pid) {
  static pid_t known[64];  // asking takes longer than the signal does
  pid_t& slot = known[unsigned(pid) % 64];
  if (slot == pid) return true;
  const KeepErrno keep;
  char environment[8192];
  const size_t size = read_proc_file(pid, "environ", environment, sizeof environment);
  if (size == 0) return state_of(pid) == 'Z';
  if (memmem(environment, size, room_mark, strlen(room_mark))) slot = pid;
  return slot == pid;
}

// An empty seat often holds -1 or a stale pid. Even without the sandbox, a signal must reach only
// the room's own processes.
static bool is_stranger(pid_t pid) {
  const bool own_group = pid == 0 || (pid < 0 && pid == -getpgrp());
  if (own_group || (pid != -1 && is_in_room(abs(pid)))) return false;
  errno = ESRCH;
  return true;
}

// A player who signals the others without holding the lock may get the same signal from them while
// holding it. Whether that happens must not be up to the scheduler, so it is made to happen when
// all the players move at once. Only then do several keys wait in the pipe.
static int sent_unlocked;

void receive_crossing_signal() {
  const int number = sent_unlocked;
  sent_unlocked = 0;
  int keys = 0;
  if (!number || ioctl(goldchase_kit::KEYS, FIONREAD, &keys) != 0 || keys < 2) return;
  struct sigaction action;
  __real_sigaction(number, nullptr, &action);
  if (action.sa_handler != SIG_DFL) raise(number);
}

WRAP(int, kill, pid_t pid, int number) {
  if (is_stranger(pid)) return -1;
  if ((number == SIGUSR1 || number == SIGUSR2) && held_count == 0) sent_unlocked = number;
  return __real_kill(pid, number);
}

WRAP(int, killpg, pid_t group, int number) {
  return group >= 0 && is_stranger(-group) ? -1 : __real_killpg(group, number);
}

WRAP(int, sigqueue, pid_t pid, int number, sigval value) {
  return is_stranger(pid) ? -1 : __real_sigqueue(pid, number, value);
}

}  // namespace shim
