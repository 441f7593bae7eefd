// A probe is a set of small experiments on the kit and the shim. `probe NAME` runs one.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "Map.h"

#define CHECK(condition) \
  ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define FAILS(call, error) CHECK((errno = 0, (long)(call) == -1 && errno == error))

struct Experiment {
  const char* name;
  void (*run)();
  Experiment* next;
  static Experiment*& first() {
    static Experiment* list;
    return list;
  }
  Experiment(const char* name, void (*run)()) : name(name), run(run), next(first()) {
    first() = this;
  }
};

#define EXPERIMENT(name)                              \
  static void do_##name();                            \
  static Experiment entry_##name(#name, do_##name);   \
  static void do_##name()

// A page of shared memory. The board is its first four bytes.
inline char* shared_page() {
  const int fd = shm_open("/probe", O_RDWR | O_CREAT, 0600);
  CHECK(ftruncate(fd, 4096) == 0);
  return (char*)mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

inline timespec in_ms(long ms, clockid_t clock = CLOCK_REALTIME) {
  timespec time;
  clock_gettime(clock, &time);
  time.tv_nsec += ms % 1000 * 1000000;
  time.tv_sec += ms / 1000 + time.tv_nsec / 1000000000;
  time.tv_nsec %= 1000000000;
  return time;
}

inline bool has_passed(timespec time, clockid_t clock = CLOCK_REALTIME) {
  const timespec now = in_ms(0, clock);
  return now.tv_sec != time.tv_sec ? now.tv_sec > time.tv_sec : now.tv_nsec >= time.tv_nsec;
}

inline void handle(int number, void (*handler)(int), int flags = 0) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(number, &action, 0);
}
