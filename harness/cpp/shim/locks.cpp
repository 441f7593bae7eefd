// Which locks the game holds. Each taking and giving back is reported with the board's checksum.
//
// The first lock that a game opens or takes is held to guard the board. Any other counts too while
// the player's thread holds it. Other threads, and daemons, also wait on locks to be woken and take
// them just to draw, so they are reported only when they have changed the board under the guard.
#include <string.h>

#include <atomic>

#include "shim.h"

namespace shim {

using Lock = uintptr_t;  // its address, or an odd number for one that has none

static Lock at(const volatile void* address) { return reinterpret_cast<Lock>(address); }

// A busy machine must not make a game give up on a lock, so a timed wait lasts at least this long.
constexpr int64_t LOCK_PATIENCE = 2 * SECOND;

static Lock guard;
static std::atomic<Lock> held[8];  // by the player's thread
static std::atomic<int> held_count;
static std::atomic<bool>* handed_over;  // in memory that the player shares with its forks
static thread_local bool thread_has_guard;
static thread_local Checksum when_taken;

static bool is_listed(Lock lock) {
  for (const auto& slot : held)
    if (slot == lock) return true;
  return false;
}

static bool holds(Lock lock) { return is_listed(lock) && in_player_thread(); }

static void about_to_wait(Lock lock) {
  if (lock == guard && holds(lock)) event("relock", "");
}

static void taken(Lock lock) {
  const KeepErrno keep;
  if (!in_player_thread()) {
    if (lock != guard) return;
    thread_has_guard = true;
    when_taken = Checksum::of_board();
    return;
  }
  if (!guard) guard = lock;
  for (auto& slot : held) {
    Lock empty = 0;
    if (!slot.compare_exchange_strong(empty, lock)) continue;
    if (held_count++ > 0) return;
    note_unlocked_changes();
    event("lock", Checksum::of_board().digits);
    return receive_crossing_signal();
  }
}

// A lock other than the guard that is taken without waiting is a claim, as on a seat, to be kept.
static void taken_at_once(Lock lock) {
  if (lock == guard) taken(lock);
}

static void giving_back(Lock lock) {
  const KeepErrno keep;
  if (!in_player_thread()) {
    if (lock != guard) return;
    if (!thread_has_guard) {
      if (is_listed(lock) && handed_over) *handed_over = true;
      return;
    }
    thread_has_guard = false;
    remember_segments();
    const Checksum now = Checksum::of_board();
    if (strcmp(now.digits, when_taken.digits) == 0) return;
    event("lock", when_taken.digits);
    return event("unlock", now.digits);
  }
  for (auto& slot : held) {
    Lock expected = lock;
    if (!slot.compare_exchange_strong(expected, 0)) continue;
    if (--held_count > 0) return;
    remember_segments();
    return event("unlock", Checksum::of_board().digits);
  }
  if (lock == guard) event("unlock", Checksum::of_board().digits);  // it was never taken
}

// A player may take the lock and leave it to a new daemon to give back.
static void notice_hand_over() {
  if (handed_over && holds(guard) && handed_over->exchange(false)) giving_back(guard);
}

// What looked like a lock has turned out to be something else.
static void disregard(Lock lock) {
  if (holds(lock)) giving_back(lock);
  if (lock == guard) guard = 0;
}

// The game has taken something that keeps no other player out. Once is enough to say so.
static void report_no_lock(const char* what) {
  static bool reported;
  if (reported || !in_player_thread()) return;
  reported = true;
  event("no-lock", what);
}

}  // namespace shim
