// Random numbers follow GOLDCHASE_SEED, so that a game deals the same way each time.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include "shim.h"

namespace shim {

static std::atomic<uint64_t> chance;

// splitmix64. Each call differs, so a game that reseeds inside a retry loop still gets out of it.
static uint32_t next_chance() {
  uint64_t mixed = chance += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
  return (mixed ^ mixed >> 31) >> 32;
}

static void fill_with_chance(void* buffer, size_t size) {
  for (size_t at = 0; at < size; ++at) static_cast<unsigned char*>(buffer)[at] = next_chance();
}

// Stands in for /dev/urandom. It holds enough for 16,000 numbers each time that it is opened.
static int open_random_bytes() {
  const int fd = memfd_create("random", 0);
  char block[4096];
  for (off_t at = 0; fd >= 0 && at < 1 << 16; at += sizeof block) {
    fill_with_chance(block, sizeof block);
    if (pwrite(fd, block, sizeof block, at) < 0) break;
  }
  return fd;
}

WRAP(void, srand, unsigned) { __real_srand(next_chance()); }
WRAP(void, srandom, unsigned) { __real_srandom(next_chance()); }
WRAP(void, srand48, long) { __real_srand48(next_chance()); }

WRAP(ssize_t, getrandom, void* buffer, size_t size, unsigned) {
  fill_with_chance(buffer, size);
  return size;
}

WRAP(int, getentropy, void* buffer, size_t size) {
  fill_with_chance(buffer, size);
  return 0;
}

WRAP(uint32_t, arc4random, void) { return next_chance(); }
WRAP(uint32_t, arc4random_uniform, uint32_t bound) { return bound ? next_chance() % bound : 0; }
WRAP(void, arc4random_buf, void* buffer, size_t size) { fill_with_chance(buffer, size); }

// std::random_device::operator()
WRAP(unsigned, _ZNSt13random_device9_M_getvalEv, void*) { return next_chance(); }

// A game that never seeds gets a new deal for each seed too.
static void start_chance(uint64_t seed) {
  chance = seed;
  __wrap_srand(0);
  __wrap_srand48(0);
}

}  // namespace shim
