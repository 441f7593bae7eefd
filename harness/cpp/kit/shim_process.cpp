// The shim's part for what makes one process differ from the next.
//
//   chance   random numbers, and the clocks that games seed them from, follow GOLDCHASE_SEED
//   pauses   short sleeps are cut a hundredfold, down to a millisecond
//   signals  reach only the room's own processes
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "shim.h"

using goldchase_kit::noted;

static int notes = -1;

bool goldchase_kit::noted(const char* kind, long number, int flags) {
  const int saved = errno;
  char name[40];
  snprintf(name, sizeof name, "%s%ld", kind, number);
  const int fd = openat(notes, name, flags | O_RDONLY, 0600);
  if (fd >= 0) close(fd);
  errno = saved;
  return fd >= 0;
}

// ---- chance ----

namespace {

std::atomic<uint64_t> chance;
std::atomic<int64_t> clock_ns;

// splitmix64. Each call differs, so a game that reseeds inside a retry loop still gets out of it.
uint32_t next_chance() {
  uint64_t mixed = chance += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return (mixed ^ mixed >> 31) >> 32;
}

// The wall clock starts at a moment in 2036 or 2037 that the seed picks, and ticks when read.
int64_t read_clock() { return clock_ns += 1000003; }

}  // namespace

WRAP(void, srand, unsigned) { __real_srand(next_chance()); }
WRAP(void, srandom, unsigned) { __real_srandom(next_chance()); }
WRAP(void, srand48, long) { __real_srand48(next_chance()); }

// std::random_device::operator() and std::chrono::system_clock::now
WRAP(unsigned, _ZNSt13random_device9_M_getvalEv, void*) { return next_chance(); }
WRAP(int64_t, _ZNSt6chrono3_V212system_clock3nowEv, void) { return read_clock(); }

WRAP(time_t, time, time_t* result) {
  const time_t now = read_clock() / 1000000000;
  if (result) *result = now;
  return now;
}

// ---- pauses ----

WRAP(int, nanosleep, const timespec* asked, timespec* left) {
  if (asked->tv_sec > 5) return __real_nanosleep(asked, left);
  const int64_t ns = asked->tv_sec * 1000000000 + asked->tv_nsec;
  const timespec brief = {0, long(std::min(ns, std::max<int64_t>(ns / 100, 1000000)))};
  clock_ns += ns;
  return __real_nanosleep(&brief, left);
}

WRAP(int, usleep, useconds_t us) {
  const timespec asked = {time_t(us / 1000000), long(us % 1000000) * 1000};
  return __wrap_nanosleep(&asked, nullptr);
}

WRAP(unsigned, sleep, unsigned seconds) {
  timespec pause = {time_t(seconds), 0};
  return __wrap_nanosleep(&pause, &pause) == 0 ? 0 : pause.tv_sec;
}

// ---- signals ----

namespace {

bool is_stranger(pid_t pid) {
  if (notes < 0 || pid == 0 || noted("pid", abs(pid))) return false;
  errno = ESRCH;
  return true;
}

}  // namespace

WRAP(int, kill, pid_t pid, int number) { return is_stranger(pid) ? -1 : __real_kill(pid, number); }

WRAP(int, sigqueue, pid_t pid, int number, sigval value) {
  return is_stranger(pid) ? -1 : __real_sigqueue(pid, number, value);
}

WRAP(pid_t, fork, void) {
  const pid_t pid = __real_fork();
  if (pid >= 0) noted("pid", pid ? pid : getpid(), O_CREAT);
  return pid;
}

[[gnu::constructor(102)]] static void begin() {
  if (const char* seed = getenv("GOLDCHASE_SEED")) chance = strtoull(seed, nullptr, 10);
  clock_ns = (2083000000 + next_chance() % 60000000) * int64_t(1000000000);
  __wrap_srand(0);
  __wrap_srand48(0);
  if (const char* folder = getenv("GOLDCHASE_NOTES")) notes = open(folder, O_DIRECTORY | O_CLOEXEC);
  noted("pid", getpid(), O_CREAT);
}
