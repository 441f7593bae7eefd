// What TestMap.cpp and the shim share. TestMap.cpp also links alone, hence the weak symbols.
#pragma once

#include <cstddef>

namespace goldchase_kit {

// Write the line "WORD TEXT" to the events descriptor, if any. Safe in a signal handler.
void event(const char* word, const char* text);

// The board that the game gave its Map; null before that, and once the game has unmapped it.
const unsigned char* live_board(size_t* size);

// The shim's words for the `offers` line.
[[gnu::weak]] const char* shim_offers();

// Tells the shim that the first Map is being made.
[[gnu::weak]] void shim_meets_board(const unsigned char* board, size_t size);

}  // namespace goldchase_kit
