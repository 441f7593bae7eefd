// The calls by which a game may lock, and which of the things that they act on really are locks.
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim.h"

namespace shim {

// A busy machine must not make a game give up on a lock, so a timed wait lasts at least this long.
constexpr int64_t LOCK_PATIENCE = 2 * SECOND;

static Lock at(const volatile void* address) { return reinterpret_cast<Lock>(address); }

// ---- POSIX semaphores ----

// What a semaphore is for. Its maker writes this in its last byte, which the C library leaves
// unused, so that every process knows. The numbers 2 to MANY are the value that it was made with.
enum Use : unsigned char {
  LOCK = 0,
  MANY = 250,
  PRIVATE,     // other processes cannot see it
  MADE_EMPTY,  // a lock if its maker is the first to post it, and otherwise a WAKE_UP
  WAKE_UP,
};

static unsigned char& use_of(sem_t* semaphore) {
  return reinterpret_cast<unsigned char*>(semaphore)[sizeof *semaphore - 1];
}

static void made(sem_t* semaphore, unsigned value) {
  use_of(semaphore) = value == 0 ? MADE_EMPTY : value == 1 ? LOCK : value < MANY ? Use(value) : MANY;
  if (guard || value > 1) return;
  guard = at(semaphore);
  if (value == 0) taken(guard);
}

static int64_t before_wait(sem_t* semaphore) {
  if (use_of(semaphore) == MADE_EMPTY && holds(at(semaphore))) use_of(semaphore) = WAKE_UP;
  if (use_of(semaphore) == WAKE_UP) disregard(at(semaphore));
  return use_of(semaphore) == LOCK && in_player_thread() ? LOCK_PATIENCE : 0;
}

static int after_wait(sem_t* semaphore, int result, void (*take)(Lock) = taken) {
  if (result != 0) return result;
  const int use = use_of(semaphore);
  if (use == LOCK) {
    take(at(semaphore));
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
  return __real_sem_post(semaphore);
}

// ---- pthread locks, which count if they lie in shared memory ----

static int after_lock(const volatile void* lock, int result) {
  const bool got_it = result == 0 || result == EOWNERDEAD;
  if (got_it && in_shared_memory(const_cast<const void*>(lock))) taken(at(lock));
  return result;
}

static void before_unlock(const volatile void* lock) {
  if (in_shared_memory(const_cast<const void*>(lock))) giving_back(at(lock));
}

static int64_t patience_for(const void* lock) { return in_shared_memory(lock) ? LOCK_PATIENCE : 0; }

#define WRAP_LOCK(name, Type) \
  WRAP(int, name, Type* lock) { return after_lock(lock, __real_##name(lock)); }
#define WRAP_TIMED_LOCK(name, Type)                                                    \
  WRAP(int, name, Type* lock, const timespec* until) {                                 \
    return after_lock(lock, __real_##name(lock, Deadline(until, patience_for(lock)))); \
  }
#define WRAP_CLOCK_LOCK(name, Type)                                                           \
  WRAP(int, name, Type* lock, clockid_t clock, const timespec* until) {                       \
    return after_lock(lock, __real_##name(lock, clock, Deadline(until, patience_for(lock)))); \
  }

WRAP_LOCK(pthread_mutex_lock, pthread_mutex_t)
WRAP_LOCK(pthread_mutex_trylock, pthread_mutex_t)
WRAP_TIMED_LOCK(pthread_mutex_timedlock, pthread_mutex_t)
WRAP_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t)
WRAP_LOCK(pthread_rwlock_trywrlock, pthread_rwlock_t)
WRAP_TIMED_LOCK(pthread_rwlock_timedwrlock, pthread_rwlock_t)
WRAP_LOCK(pthread_spin_lock, pthread_spinlock_t)
WRAP_LOCK(pthread_spin_trylock, pthread_spinlock_t)
#if SINCE_GLIBC(30)
WRAP_CLOCK_LOCK(pthread_mutex_clocklock, pthread_mutex_t)
WRAP_CLOCK_LOCK(pthread_rwlock_clockwrlock, pthread_rwlock_t)
#endif

WRAP(int, pthread_mutex_unlock, pthread_mutex_t* lock) {
  before_unlock(lock);
  return __real_pthread_mutex_unlock(lock);
}

WRAP(int, pthread_spin_unlock, pthread_spinlock_t* lock) {
  before_unlock(lock);
  return __real_pthread_spin_unlock(lock);
}

// A read lock is not reported: it does not entitle its holder to change the board.
WRAP(int, pthread_rwlock_unlock, pthread_rwlock_t* lock) {
  if (holds(at(lock)) || thread_has_guard) before_unlock(lock);
  return __real_pthread_rwlock_unlock(lock);
}

WRAP(int, pthread_rwlock_timedrdlock, pthread_rwlock_t* lock, const timespec* until) {
  return __real_pthread_rwlock_timedrdlock(lock, Deadline(until, patience_for(lock)));
}

// Waiting on a condition gives the mutex back for the while.
struct Released {
  pthread_mutex_t* const mutex;
  explicit Released(pthread_mutex_t* held_mutex) : mutex(held_mutex) { before_unlock(mutex); }
  ~Released() { after_lock(mutex, 0); }
};

WRAP(int, pthread_cond_wait, pthread_cond_t* condition, pthread_mutex_t* mutex) {
  const Released released(mutex);
  return __real_pthread_cond_wait(condition, mutex);
}

WRAP(int, pthread_cond_timedwait, pthread_cond_t* condition, pthread_mutex_t* mutex,
     const timespec* until) {
  const Released released(mutex);
  return __real_pthread_cond_timedwait(condition, mutex, Deadline(until));
}

#if SINCE_GLIBC(30)
WRAP(int, pthread_cond_clockwait, pthread_cond_t* condition, pthread_mutex_t* mutex,
     clockid_t clock, const timespec* until) {
  const Released released(mutex);
  return __real_pthread_cond_clockwait(condition, mutex, clock, Deadline(until));
}

WRAP(int, pthread_rwlock_clockrdlock, pthread_rwlock_t* lock, clockid_t clock,
     const timespec* until) {
  return __real_pthread_rwlock_clockrdlock(lock, clock, Deadline(until, patience_for(lock)));
}
#endif

// ---- file locks ----

// Odd, so that it is no address of a lock.
static Lock lock_on_file(int fd) {
  const KeepErrno keep;
  struct stat file = {};
  fstat(fd, &file);
  return file.st_ino << 2 | 1;
}

enum class FileLocking { WAITS, TRIES, UNLOCKS, OTHER };

// Unlike a semaphore, a file lock may be taken or given back twice to no effect.
template <typename Call>
static int lock_file(int fd, FileLocking how, Call call) {
  if (how == FileLocking::OTHER) return call();
  const Lock lock = lock_on_file(fd);
  if (how == FileLocking::UNLOCKS && (holds(lock) || thread_has_guard)) giving_back(lock);
  const int result = call();
  if (result != 0 || holds(lock)) return result;
  if (how == FileLocking::WAITS) taken(lock);
  if (how == FileLocking::TRIES) taken_at_once(lock);
  return 0;
}

// Closing a file gives its lock back.
static void closing(int fd) {
  if (held_count && holds(lock_on_file(fd))) giving_back(lock_on_file(fd));
}

WRAP(int, flock, int fd, int operation) {
  const FileLocking how = operation == LOCK_EX               ? FileLocking::WAITS
                          : operation == (LOCK_EX | LOCK_NB) ? FileLocking::TRIES
                                                             : FileLocking::UNLOCKS;
  return lock_file(fd, how, [&] { return __real_flock(fd, operation); });
}

static FileLocking lockf_locking(int command) {
  return command == F_LOCK    ? FileLocking::WAITS
         : command == F_TLOCK ? FileLocking::TRIES
         : command == F_ULOCK ? FileLocking::UNLOCKS
                              : FileLocking::OTHER;
}

static FileLocking fcntl_locking(int command, const void* argument) {
  const bool waits = command == F_SETLKW || command == F_OFD_SETLKW;
  if (!argument || !(waits || command == F_SETLK || command == F_OFD_SETLK))
    return FileLocking::OTHER;
  if (static_cast<const struct flock*>(argument)->l_type != F_WRLCK) return FileLocking::UNLOCKS;
  return waits ? FileLocking::WAITS : FileLocking::TRIES;
}

#define WRAP_LOCKF(name, Offset)                                                                  \
  WRAP(int, name, int fd, int command, Offset size) {                                             \
    return lock_file(fd, lockf_locking(command), [&] { return __real_##name(fd, command, size); }); \
  }
#define WRAP_FCNTL(name)                                                   \
  WRAP(int, name, int fd, int command, ...) {                              \
    va_list rest;                                                          \
    va_start(rest, command);                                               \
    void* const argument = va_arg(rest, void*);                            \
    va_end(rest);                                                          \
    return lock_file(fd, fcntl_locking(command, argument),                 \
                     [&] { return __real_##name(fd, command, argument); }); \
  }

WRAP_LOCKF(lockf, off_t)
WRAP_FCNTL(fcntl)
#if SINCE_GLIBC(28)
WRAP_LOCKF(lockf64, off64_t)
WRAP_FCNTL(fcntl64)
#endif

// ---- System V semaphores ----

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
