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
WRAP(int, rand_r, unsigned*) { return next_chance() >> 1; }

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

// The engines of <random> take no notice of their seeds either, which may well be a pid. Unless the
// game is optimised, it calls their seed() as a weak symbol, and these definitions take its place.
#if defined(__GLIBCXX__) && defined(__LP64__)
#define ENGINE_SEED(symbol) extern "C" void symbol(uint64_t* state, uint64_t)

static void seed_twister(uint64_t* state, size_t words, uint64_t mask) {
  fill_with_chance(state, words * sizeof *state);
  for (size_t at = 0; at < words; ++at) state[at] &= mask;
  state[words] = words;  // the position: all of the state is used up, and is due to be stirred
}

ENGINE_SEED(_ZNSt23mersenne_twister_engineImLm32ELm624ELm397ELm31ELm2567483615ELm11ELm4294967295ELm7ELm2636928640ELm15ELm4022730752ELm18ELm1812433253EE4seedEm) {
  seed_twister(state, 624, UINT32_MAX);  // mt19937
}

ENGINE_SEED(_ZNSt23mersenne_twister_engineImLm64ELm312ELm156ELm31ELm13043109905998158313ELm29ELm6148914691236517205ELm17ELm8202884508482404352ELm37ELm18444473444759240704ELm43ELm6364136223846793005EE4seedEm) {
  seed_twister(state, 312, UINT64_MAX);  // mt19937_64
}

ENGINE_SEED(_ZNSt26linear_congruential_engineImLm16807ELm0ELm2147483647EE4seedEm) {
  *state = next_chance() % 2147483646 + 1;  // default_random_engine
}

ENGINE_SEED(_ZNSt26linear_congruential_engineImLm48271ELm0ELm2147483647EE4seedEm) {
  *state = next_chance() % 2147483646 + 1;  // minstd_rand
}
#endif

// A game that never seeds gets a new deal for each seed too.
static void start_chance(uint64_t seed) {
  chance = seed;
  __wrap_srand(0);
  __wrap_srand48(0);
}

}  // namespace shim
