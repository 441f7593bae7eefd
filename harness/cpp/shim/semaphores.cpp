// Semaphores, and which of them are locks.
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/sem.h>

#include "shim.h"

namespace shim {

// ---- POSIX ----

// What a semaphore is for. Its maker writes this in its last byte, which the C library leaves
// unused, so that every process knows. The numbers 2 to MANY are the value that it was made with.
enum Use : unsigned char {
  LOCK = 0,
  MANY = 250,
  PRIVATE,     // other processes cannot see it
  MADE_EMPTY,  // a lock if its maker is the first to post it, and otherwise a WAKE_UP
  WAKE_UP,     // a lock after all if the player who was woken by it posts it
};

static unsigned char& use_of(sem_t* semaphore) {
  return reinterpret_cast<unsigned char*>(semaphore)[sizeof *semaphore - 1];
}

static void made(sem_t* semaphore, unsigned value) {
  if (value <= 1) use_of(semaphore) = value == 0 ? MADE_EMPTY : LOCK;
  else use_of(semaphore) = value < MANY ? Use(value) : MANY;
  if (guard || value > 1) return;
  guard = at(semaphore);
  if (value == 0) taken(guard);
}

static sem_t* last_woken_by;

static int64_t before_wait(sem_t* semaphore) {
  if (use_of(semaphore) == MADE_EMPTY && holds(at(semaphore))) use_of(semaphore) = WAKE_UP;
  if (use_of(semaphore) == WAKE_UP) disregard(at(semaphore));
  return use_of(semaphore) == LOCK && in_player_thread() ? LOCK_PATIENCE : 0;
}

static int after_wait(sem_t* semaphore, int result, void (*take)(Lock) = taken) {
  if (result != 0) return result;
  const int use = use_of(semaphore);
  if (use == LOCK) {
    notice_hand_over();
    take(at(semaphore));
  } else if (use == WAKE_UP && in_player_thread()) {
    last_woken_by = semaphore;
  } else if (use == PRIVATE) {
    report_no_lock("a semaphore that other processes cannot see");
  } else if (use <= MANY) {
    char what[60];
    snprintf(what, sizeof what, "a semaphore made with the value %d%s", use,
             use == MANY ? " or more" : "");
    report_no_lock(what);
  }
  if (use != LOCK) disregard(at(semaphore));
  return 0;
}

WRAP(sem_t*, sem_open, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  const unsigned value = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
  va_end(rest);

  report_object("sem", name);
  const int saved = errno;
  // Only O_EXCL tells whether this call made it.
  sem_t* semaphore = __real_sem_open(name, flags & O_CREAT ? flags | O_EXCL : flags, mode, value);
  const bool is_new = flags & O_CREAT && semaphore != SEM_FAILED;
  if (semaphore == SEM_FAILED && errno == EEXIST && !(flags & O_EXCL)) {
    errno = saved;
    semaphore = __real_sem_open(name, flags, mode, value);
  }
  if (semaphore == SEM_FAILED) {
    report_shortage("sem");
    return semaphore;
  }

  // A game may close its lock and open it again, at another address.
  static char guard_name[NAME_MAX + 1];
  name += strspn(name, "/");
  if (strcmp(name, guard_name) == 0 && !holds(guard)) guard = 0;
  const bool unguarded = !guard;
  if (is_new) made(semaphore, value);
  else if (unguarded && use_of(semaphore) == LOCK) guard = at(semaphore);
  if (unguarded && guard) snprintf(guard_name, sizeof guard_name, "%s", name);
  return semaphore;
}

WRAP(int, sem_init, sem_t* semaphore, int shared, unsigned value) {
  if (const int failed = __real_sem_init(semaphore, shared, value)) return failed;
  if (shared && in_shared_memory(semaphore)) made(semaphore, value);
  else use_of(semaphore) = PRIVATE;
  return 0;
}

// Few games try again when another player's signal cuts their wait for the lock short. Whether that
// happens is up to the scheduler, and a grade must not be, so only an alarm ends the wait.
WRAP(int, sem_wait, sem_t* semaphore) {
  const bool patient = before_wait(semaphore) && !holds(at(semaphore));
  about_to_wait(at(semaphore));
  const int saved = errno;
  for (;;) {
    const int result = __real_sem_wait(semaphore);
    if (result == 0 || errno != EINTR || !patient || interrupted_by & bit_of(SIGALRM))
      return after_wait(semaphore, result);
    errno = saved;
  }
}

WRAP(int, sem_trywait, sem_t* semaphore) {
  before_wait(semaphore);
  return after_wait(semaphore, __real_sem_trywait(semaphore), guard ? taken_at_once : taken);
}

WRAP(int, sem_timedwait, sem_t* semaphore, const timespec* until) {
  const Deadline deadline(until, before_wait(semaphore));
  return after_wait(semaphore, __real_sem_timedwait(semaphore, deadline));
}

#if SINCE_GLIBC(30)
WRAP(int, sem_clockwait, sem_t* semaphore, clockid_t clock, const timespec* until) {
  const Deadline deadline(until, before_wait(semaphore));
  return after_wait(semaphore, __real_sem_clockwait(semaphore, clock, deadline));
}
#endif

WRAP(int, sem_post, sem_t* semaphore) {
  unsigned char& use = use_of(semaphore);
  if (use == MADE_EMPTY) use = holds(at(semaphore)) ? LOCK : WAKE_UP;
  if (use == LOCK) giving_back(at(semaphore));
  if (use == WAKE_UP && semaphore == last_woken_by && in_player_thread()) {
    use = LOCK;
    remember_segments();
  }
  return __real_sem_post(semaphore);
}

// ---- System V ----

// One is taken by subtracting from it, or by waiting for zero and adding to it in one call.
template <typename Call>
static int operate(int set, const sembuf* steps, size_t count, Call call) {
  if (!steps || count == 0) return call();
  const sembuf& last = steps[count - 1];
  const Lock lock = (Lock(set) << 8 ^ last.sem_num) << 2 | 3;
  const bool from_zero = count == 2 && steps[0].sem_op == 0 && last.sem_op > 0;
  const bool gives = !from_zero && (holds(lock) || thread_has_guard || last.sem_op > 0);
  if (gives) giving_back(lock);
  const int result = call();
  if (result != 0 || gives || last.sem_op == 0) return result;
  if (from_zero || semctl(set, last.sem_num, GETVAL) == 0) taken(lock);
  else report_no_lock("a semaphore with a value above 1");
  return 0;
}

WRAP(int, semop, int set, sembuf* steps, size_t count) {
  return operate(set, steps, count, [&] { return __real_semop(set, steps, count); });
}

WRAP(int, semtimedop, int set, sembuf* steps, size_t count, const timespec* wait) {
  return operate(set, steps, count, [&] { return __real_semtimedop(set, steps, count, wait); });
}

}  // namespace shim
