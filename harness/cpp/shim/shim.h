// The shim stands between an unchanged game and the C library.
//
// For each WRAP(result, name, parameters...), the build passes --wrap=name to the linker. The
// game's calls to `name` then arrive at the WRAP, which reaches the library as `__real_name`. The
// shim's own calls are redirected in the same way. Calls made inside a shared library are not.
#pragma once

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "../kit/kit.h"

#define WRAP(result, name, ...)                 \
  extern "C" result __real_##name(__VA_ARGS__); \
  extern "C" result __wrap_##name(__VA_ARGS__)

// Calls that came with this version of glibc 2. Other C libraries do without them.
#ifdef __GLIBC__
#define SINCE_GLIBC(minor) __GLIBC_PREREQ(2, minor)
#else
#define SINCE_GLIBC(minor) 0
#endif

extern "C" {
int __real_open(const char*, int, ...);
int __real_close(int);
int __real_fcntl(int, int, ...);
int __real_clock_gettime(clockid_t, timespec*);
int __real_nanosleep(const timespec*, timespec*);
int __real_sigaction(int, const struct sigaction*, struct sigaction*);
}

namespace shim {

using goldchase_kit::event;

constexpr int64_t MILLISECOND = 1000000, SECOND = 1000 * MILLISECOND;

constexpr unsigned USUAL_DESCRIPTORS = 1024;

// Puts errno back at the end of a block, so that the game sees only what its own call left there.
struct KeepErrno {
  const int saved = errno;
  ~KeepErrno() { errno = saved; }
};

// memory.cpp
void opened_segment(int fd);
bool in_shared_memory(const void* address);
void remember_segments();
void note_unlocked_changes();

// processes.cpp
bool in_player_thread();  // the one that reads the keys
void let_children_settle();
int own_descriptors();  // where the shim's descriptors start, out of the game's way

// signals.cpp: the signals that have cut calls short in this thread since the last record.
extern thread_local volatile uint64_t interrupted_by;
void receive_crossing_signal();
constexpr uint64_t bit_of(int signal_number) { return uint64_t(1) << (signal_number - 1) % 64; }

}  // namespace shim
