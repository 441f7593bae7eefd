// What the manual pages promise. Each `man_` experiment passes with or without the shim.
#include <limits.h>
#include <mqueue.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include "probe.h"

static void nothing(int) {}

static void alarms_every_ms(long ms) {
  handle(SIGALRM, nothing);
  const itimerval timer = {{0, ms * 1000}, {0, ms * 1000}};
  setitimer(ITIMER_REAL, &timer, 0);
}

EXPERIMENT(man_semaphores) {
  FAILS(sem_open("/probe", 0) == SEM_FAILED ? -1 : 0, ENOENT);
  FAILS(sem_open("/a/b", O_CREAT, 0600, 1) == SEM_FAILED ? -1 : 0, EINVAL);
  sem_t* first = sem_open("/probe", O_CREAT, 0600, 2);
  FAILS(sem_open("/probe", O_CREAT | O_EXCL, 0600, 1) == SEM_FAILED ? -1 : 0, EEXIST);
  errno = 0;
  CHECK(sem_open("/probe", O_CREAT, 0600, 9) == first && errno == 0);
  int value;
  CHECK(sem_getvalue(first, &value) == 0 && value == 2);
  CHECK(sem_wait(first) == 0 && sem_trywait(first) == 0);
  FAILS(sem_trywait(first), EAGAIN);
  timespec until = in_ms(5);
  FAILS(sem_timedwait(first, &until), ETIMEDOUT);
  CHECK(has_passed(until));
  until = in_ms(5, CLOCK_MONOTONIC);
  FAILS(sem_clockwait(first, CLOCK_MONOTONIC, &until), ETIMEDOUT);
  CHECK(has_passed(until, CLOCK_MONOTONIC));
  until = {0, -1};
  FAILS(sem_timedwait(first, &until), EINVAL);
  until = {1, 0};
  FAILS(sem_timedwait(first, &until), ETIMEDOUT);
  alarms_every_ms(2);
  FAILS(sem_wait(first), EINTR);
  CHECK(sem_unlink("/probe") == 0);
  FAILS(sem_unlink("/probe"), ENOENT);
}

EXPERIMENT(man_a_timed_wait_lasts_until_the_post) {
  sem_t* semaphore = sem_open("/probe", O_CREAT, 0600, 0);
  if (fork() == 0) usleep(1000), sem_post(semaphore), _exit(0);
  const timespec until = {time(0) + 60, 0};
  CHECK(sem_timedwait(semaphore, &until) == 0 && !has_passed(until));
  sem_unlink("/probe");
}

EXPERIMENT(man_threads) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&mutex);
  CHECK(pthread_mutex_trylock(&mutex) == EBUSY);
  timespec until = in_ms(5);
  CHECK(pthread_mutex_timedlock(&mutex, &until) == ETIMEDOUT && has_passed(until));
  until = in_ms(5);
  CHECK(pthread_cond_timedwait(&condition, &mutex, &until) == ETIMEDOUT && has_passed(until));
  until = in_ms(5, CLOCK_MONOTONIC);
  CHECK(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &until) == ETIMEDOUT);
  CHECK(has_passed(until, CLOCK_MONOTONIC));
}

EXPERIMENT(man_memory) {
  FAILS(shm_open("/probe", O_RDWR, 0), ENOENT);
  char* page = shared_page();
  FAILS(shm_open("/probe", O_RDWR | O_CREAT | O_EXCL, 0600), EEXIST);
  page[1] = 7;
  const int fd = shm_open("probe", O_RDONLY, 0);
  char bytes[2];
  CHECK(read(fd, bytes, 2) == 2 && bytes[1] == 7);  // the offset was not moved
  FAILS(mmap(0, 10, PROT_WRITE, MAP_SHARED, fd, 0), EACCES);
  FAILS(mmap(0, 0, PROT_READ, MAP_SHARED, fd, 0), EINVAL);
  CHECK(access("/dev/shm/probe", F_OK) == 0 && munmap(page, 4096) == 0);
  CHECK(shm_unlink("/probe") == 0 && close(fd) == 0);
  FAILS(close(fd), EBADF);
}

EXPERIMENT(man_queues) {
  volatile int flags = O_RDWR;  // not known to the compiler, so that the fortified call is made
  FAILS(mq_open("/probe", flags), ENOENT);
  FAILS(mq_open("probe", flags), EINVAL);
  mq_attr limits = {0, 1, 8};
  CHECK(mq_open("/probe", O_RDWR | O_CREAT, 0600, &limits) >= 0);
  const mqd_t queue = mq_open("/probe", flags);
  char text[8];
  timespec until = in_ms(5);
  FAILS(mq_timedreceive(queue, text, 8, 0, &until), ETIMEDOUT);
  CHECK(has_passed(until) && mq_timedsend(queue, "hi", 2, 0, &until) == 0);
  until = in_ms(5);
  FAILS(mq_timedsend(queue, "hi", 2, 0, &until), ETIMEDOUT);
  FAILS(mq_receive(queue, text, 7, 0), EMSGSIZE);
  CHECK(mq_receive(queue, text, 8, 0) == 2 && mq_unlink("/probe") == 0);
}

EXPERIMENT(man_clocks) {
  timeval day;
  timespec now;
  CHECK(gettimeofday(&day, 0) == 0 && timespec_get(&now, TIME_UTC) == TIME_UTC);
  CHECK(now.tv_sec - day.tv_sec <= 1 && time(0) - now.tv_sec <= 1 && time(0) >= now.tv_sec - 1);
  FAILS(clock_gettime(12345, &now), EINVAL);
  timespec until = in_ms(100);
  CHECK(usleep(100000) == 0 && has_passed(until));
  until = in_ms(50, CLOCK_MONOTONIC);
  CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, 0) == 0);
  CHECK(has_passed(until, CLOCK_MONOTONIC));
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 200; clock() < end;) {}

  const int timer = timerfd_create(CLOCK_REALTIME, 0);
  itimerspec when = {{}, in_ms(60000)};
  CHECK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &when, 0) == 0);
  CHECK(timerfd_gettime(timer, &when) == 0);
  CHECK(when.it_value.tv_sec > 40 && when.it_value.tv_sec < 60);

  timespec pause = {0, 1000000000}, left;
  FAILS(nanosleep(&pause, 0), EINVAL);
  CHECK(clock_nanosleep(CLOCK_REALTIME, 0, &pause, 0) == EINVAL);
  alarms_every_ms(1);
  pause = {20, 0};
  FAILS(nanosleep(&pause, &left), EINTR);
  CHECK(left.tv_sec < 20 && sleep(1000) > 900);
}

static int last_value;
static void take_value(int, siginfo_t* details, void*) { last_value = details->si_value.sival_int; }

EXPERIMENT(man_signals) {
  struct sigaction action = {}, old;
  action.sa_sigaction = take_value;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  CHECK(sigaction(SIGRTMIN, &action, &old) == 0 && old.sa_handler == SIG_DFL);
  CHECK(sigaction(SIGRTMIN, 0, &old) == 0 && old.sa_sigaction == take_value);
  CHECK(sigqueue(getpid(), SIGRTMIN, {42}) == 0 && last_value == 42);
  CHECK(sigaction(SIGRTMIN, 0, &old) == 0 && old.sa_handler == SIG_DFL);
  CHECK(sigaction(SIGSEGV, 0, &old) == 0 && old.sa_handler == SIG_DFL);
  FAILS(sigaction(SIGKILL, &action, 0), EINVAL);
  FAILS(sigaction(0, &action, 0), EINVAL);
  FAILS(kill(getpid(), 1000), EINVAL);

  const pid_t child = fork();
  if (child == 0) pause();
  siginfo_t details;
  CHECK(kill(child, SIGTERM) == 0 && waitid(P_PID, child, &details, WEXITED | WNOWAIT) == 0);
  CHECK(kill(child, 0) == 0 && wait(0) == child);
  FAILS(kill(child, 0), ESRCH);
  CHECK(kill(0, 0) == 0 && killpg(getpgrp(), 0) == 0);
}
