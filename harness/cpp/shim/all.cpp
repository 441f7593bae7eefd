// The kit and the shim as one unit, which compiles several times faster than its parts would. A
// part may use what the parts above it define; shim.h declares what is needed from further down.
#undef _FORTIFY_SOURCE

#include "chance.cpp"
#include "clocks.cpp"
#include "objects.cpp"
#include "paths.cpp"

#include "checksum.cpp"
#include "locks.cpp"
#include "semaphores.cpp"
#include "mutexes.cpp"
#include "file_locks.cpp"
#include "memory.cpp"

#include "processes.cpp"
#include "crashes.cpp"
#include "signals.cpp"
#include "keys.cpp"

// These come last, because curses defines macros with everyday names.
#include "../kit/TestMap.cpp"
#include "screen.cpp"

namespace shim {

// Runs before the kit's own start, and before any of the game's code.
[[gnu::constructor(101)]] static void start() {
  const char* const given = getenv("GOLDCHASE_SEED");
  const uint64_t seed = given ? strtoull(given, nullptr, 10) : 0;
  start_chance(seed);
  start_clocks(seed);
  start_paths();
  start_processes();
  start_signals();
  catch_crashes();

  goldchase_kit::Hooks& hooks = goldchase_kit::hooks;
  hooks.offers = "notices redraws locks objects";
  hooks.wait_for_key = wait_for_key;
  hooks.before_notice = catch_up_with_children;
  hooks.first_map = [](const unsigned char* board, size_t size) {
    become_player_thread();
    report_first_board(board, size);
  };
  hooks.before_record = [] {
    become_player_thread();
    catch_up_with_children();
    let_real_time_count();
    interrupted_by = 0;
    forget_interruptions();
  };
}

}  // namespace shim
