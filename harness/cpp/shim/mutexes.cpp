// The locks of pthreads. One counts if it lies in shared memory.
#include <pthread.h>

#include "shim.h"

namespace shim {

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

}  // namespace shim
