// What TestMap.cpp offers to the shim, and the points at which it calls the shim.
#pragma once

#include <stddef.h>

#include <string>

namespace goldchase_kit {

constexpr int KEYS = 3, RECORDS = 4;

// The work behind Map's methods.
void show_board(const unsigned char* board, int rows, int cols);
void draw();
void post_notice(const char* text);
int read_key();
int read_player(unsigned mask);  // 1 to 5, or 0 for Esc
std::string read_message();

// Send the record that comes before the next byte is read, unless it has been sent.
void ask_for_key();

// The descriptor that takes events, or -1.
extern int events;

// Write the line "WORD TEXT" to the events descriptor, if any. Safe in a signal handler.
void event(const char* word, const char* text);

// The board that the game gave its Map; null before that, and once the game has unmapped it.
const unsigned char* live_board(size_t* size);

enum class Wait { KEY_IS_READY, NO_KEY, TRY_AGAIN };

// The shim fills these in. TestMap.cpp also links without it.
struct Hooks {
  const char* offers;
  void (*first_map)(const unsigned char* board, size_t size);
  void (*before_notice)();
  void (*before_record)();
  Wait (*wait_for_key)();
};
extern Hooks hooks;

}  // namespace goldchase_kit
