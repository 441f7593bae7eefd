// The shim stands between an unchanged game and the C library. For each WRAP in shim_*.cpp, the
// build passes --wrap to the linker, which sends the game's calls there.
#pragma once

#include "kit.h"

#define WRAP(result, name, ...)                \
  extern "C" result __real_##name(__VA_ARGS__); \
  extern "C" result __wrap_##name(__VA_ARGS__)

namespace goldchase_kit {

// Whether a process of this room has left this note. With O_CREAT, leave it first. The notes are
// empty files in GOLDCHASE_NOTES. Safe in a signal handler.
bool noted(const char* kind, long number, int flags = 0);

}  // namespace goldchase_kit
