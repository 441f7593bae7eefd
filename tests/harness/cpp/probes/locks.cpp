// Each `lock_` experiment changes the board once under one kind of lock.
#include <pthread.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/sem.h>
#include <sys/shm.h>

#include "probe.h"

#define UNDER_LOCK(name, prepare, take, give) \
  EXPERIMENT(lock_##name) {                   \
    char* const page = shared_page();         \
    auto lock = prepare;                      \
    Map view(page, 2, 2);                     \
    const timespec wall = in_ms(1000), steady = in_ms(1000, CLOCK_MONOTONIC); \
    CHECK((take) == 0);                       \
    page[0] = 1;                              \
    CHECK((give) == 0);                       \
  }

static sem_t* named(unsigned value = 1, const char* name = "/probe") {
  return sem_open(name, O_CREAT, 0600, value);
}

static sem_t* unnamed(void* place) {
  sem_init((sem_t*)place, 1, 1);
  return (sem_t*)place;
}

static pthread_mutex_t* mutex(void* place) {
  pthread_mutexattr_t shared;
  pthread_mutexattr_init(&shared);
  pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
  pthread_mutex_init((pthread_mutex_t*)place, &shared);
  return (pthread_mutex_t*)place;
}

static pthread_spinlock_t* spinlock(void* place) {
  pthread_spin_init((pthread_spinlock_t*)place, PTHREAD_PROCESS_SHARED);
  return (pthread_spinlock_t*)place;
}

static int file() { return open("lock", O_RDWR | O_CREAT, 0600); }

static int record_lock(int fd, short type) {
  struct flock whole = {};
  whole.l_type = type;
  return fcntl(fd, F_SETLKW, &whole);
}

static int add(int set, short amount) {
  sembuf step = {0, amount, 0};
  return semop(set, &step, 1);
}

static int system_v() {
  const int set = semget(ftok("no such file.cpp", 1), 1, IPC_CREAT | 0600);
  add(set, 1);
  return set;
}

static int add_to_zero(int set) {
  sembuf steps[] = {{0, 0, 0}, {0, 1, 0}};
  return semop(set, steps, 2);
}

UNDER_LOCK(wait, named(), sem_wait(lock), sem_post(lock))
UNDER_LOCK(trywait, named(), sem_trywait(lock), sem_post(lock))
UNDER_LOCK(timedwait, named(), sem_timedwait(lock, &wall), sem_post(lock))
UNDER_LOCK(clockwait, named(), sem_clockwait(lock, CLOCK_MONOTONIC, &steady), sem_post(lock))
UNDER_LOCK(reopened, (sem_close(named()), named()), sem_wait(lock), sem_post(lock))
UNDER_LOCK(unnamed, unnamed(page + 64), sem_wait(lock), sem_post(lock))
UNDER_LOCK(mutex, mutex(page + 64), pthread_mutex_lock(lock), pthread_mutex_unlock(lock))
UNDER_LOCK(timed_mutex, mutex(page + 64), pthread_mutex_timedlock(lock, &wall),
           pthread_mutex_unlock(lock))
UNDER_LOCK(rwlock, (pthread_rwlock_t*)(page + 64), pthread_rwlock_wrlock(lock),
           pthread_rwlock_unlock(lock))
UNDER_LOCK(spinlock, spinlock(page + 64), pthread_spin_lock(lock), pthread_spin_unlock(lock))
UNDER_LOCK(flock, file(), flock(lock, LOCK_EX), flock(lock, LOCK_UN))
UNDER_LOCK(flock_until_closed, file(), flock(lock, LOCK_EX), close(lock))
UNDER_LOCK(lockf, file(), lockf(lock, F_LOCK, 0), lockf(lock, F_ULOCK, 0))
UNDER_LOCK(fcntl, file(), record_lock(lock, F_WRLCK), record_lock(lock, F_UNLCK))
UNDER_LOCK(semop, system_v(), add(lock, -1), add(lock, 1))
UNDER_LOCK(semop_from_zero, semget(IPC_PRIVATE, 1, 0600), add_to_zero(lock), add(lock, -1))

// A semaphore by which a daemon says that it is ready, and one that claims a seat, are no locks.
static sem_t* after_other_semaphores() {
  sem_t* ready = named(0, "/ready");
  if (fork() == 0) sem_post(ready), _exit(0);
  sem_wait(ready);
  sem_t* lock = named();
  sem_trywait(named(1, "/seat"));
  return lock;
}

UNDER_LOCK(among_others, after_other_semaphores(), sem_wait(lock), sem_post(lock))

// The player holds the lock, or makes it taken, and a daemon gives it back.
static sem_t* handed_over(unsigned value) {
  sem_t* lock = named(value);
  if (value) sem_wait(lock);
  if (fork() == 0) sem_post(lock), _exit(0);
  sem_wait(lock);
  sem_post(lock);
  return lock;
}

UNDER_LOCK(handed_over, handed_over(1), sem_wait(lock), sem_post(lock))
UNDER_LOCK(made_for_a_daemon, handed_over(0), sem_wait(lock), sem_post(lock))

// A signal comes while the player waits for a lock that another holds.
EXPERIMENT(signal_while_waiting) {
  sem_t* lock = named();
  handle(SIGUSR1, [](int) {});
  if (fork() == 0) sem_wait(lock), _exit(0);
  wait(0);
  if (fork() == 0) kill(getppid(), SIGUSR1), usleep(2000), sem_post(lock), _exit(0);
  CHECK(sem_wait(lock) == 0);
}

EXPERIMENT(wide) { sem_wait(named(5)); }
EXPERIMENT(private) { sem_wait(unnamed(new sem_t)); }
EXPERIMENT(spare_post) { sem_post(unnamed(shared_page() + 64)); }

// A joiner places itself before, under or after the lock, and then makes its Map.
static void join(char* board, int when) {
  sem_t* lock = named();
  board[0] = when == 0;
  sem_wait(lock);
  board[1] = when == 1;
  sem_post(lock);
  board[2] = when == 2;
  board[100] = 1;  // not the board
  Map view(board, 2, 2);
}

EXPERIMENT(joins_before) { join(shared_page(), 0); }
EXPERIMENT(joins_under) { join(shared_page(), 1); }
EXPERIMENT(joins_after) { join(shared_page(), 2); }
EXPERIMENT(joins_after_in_system_v) { join((char*)shmat(shmget(IPC_PRIVATE, 200, 0600), 0, 0), 2); }

EXPERIMENT(joins_after_in_a_file) {
  const int fd = file();
  CHECK(ftruncate(fd, 9000) == 0);
  void* small = mmap(0, 10, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  join((char*)mremap(small, 10, 9000, MREMAP_MAYMOVE) + 8000, 2);
}
