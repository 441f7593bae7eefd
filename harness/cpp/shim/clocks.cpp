// The game's clock, and its pauses.
//
// Games seed their chance from any clock, so all of them start at a moment that the seed picks.
// Until the first key they move only when they are read and when the game pauses, which makes the
// deal repeatable. From then on real time counts as well. The kernel knows nothing of this, so
// every call that takes a deadline converts it.
#include <mqueue.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <atomic>

#include "shim.h"

namespace shim {

constexpr int64_t BOOT = 1600000000 * SECOND;  // the wall clock when the monotonic one was at 0
constexpr int64_t TICK = MILLISECOND + 3;

static int64_t started;                   // the monotonic clock when the process began
static std::atomic<int64_t> skipped;      // ticks and pauses
static std::atomic<int64_t> first_key_at;  // on the machine's clock, or 0

static int64_t to_ns(const timespec& time) { return time.tv_sec * SECOND + time.tv_nsec; }
static timespec to_timespec(int64_t ns) { return {time_t(ns / SECOND), long(ns % SECOND)}; }

static int64_t machine_clock(clockid_t clock) {
  timespec now = {};
  __real_clock_gettime(clock, &now);
  return to_ns(now);
}

// Each later player's seed is one higher, so they seem to have come a second later.
static void start_clocks(uint64_t seed) {
  started = (86400 + seed % 100000000) * SECOND + next_chance() % (SECOND / 10);
}

static void let_real_time_count() {
  if (!first_key_at) first_key_at = machine_clock(CLOCK_MONOTONIC);
}

static int64_t peek() {
  return started + skipped + (first_key_at ? machine_clock(CLOCK_MONOTONIC) - first_key_at : 0);
}

static int64_t monotonic_clock() {
  skipped += TICK;
  return peek();
}

static int64_t wall_clock() { return BOOT + monotonic_clock(); }
static int64_t cpu_clock() { return monotonic_clock() - started / SECOND * SECOND; }

// ---- reading the time ----

WRAP(int, clock_gettime, clockid_t clock, timespec* now) {
  if (const int failed = __real_clock_gettime(clock, now)) return failed;
  const bool wall = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
  const bool cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  *now = to_timespec(wall ? wall_clock() : cpu ? cpu_clock() : monotonic_clock());
  return 0;
}

WRAP(time_t, time, time_t* result) {
  const time_t now = wall_clock() / SECOND;
  if (result) *result = now;
  return now;
}

WRAP(int, gettimeofday, timeval* result, void* zone) {
  const timespec now = to_timespec(wall_clock());
  if (zone) __real_gettimeofday(result, zone);
  if (result) *result = {now.tv_sec, suseconds_t(now.tv_nsec / 1000)};
  return 0;
}

WRAP(int, timespec_get, timespec* now, int base) {
  if (base != TIME_UTC) return __real_timespec_get(now, base);
  *now = to_timespec(wall_clock());
  return base;
}

WRAP(clock_t, clock, void) { return cpu_clock() / (SECOND / CLOCKS_PER_SEC); }

// std::chrono::system_clock::now, which high_resolution_clock shares, and steady_clock::now
WRAP(int64_t, _ZNSt6chrono3_V212system_clock3nowEv, void) { return wall_clock(); }
WRAP(int64_t, _ZNSt6chrono3_V212steady_clock3nowEv, void) { return monotonic_clock(); }

// ---- deadlines ----

// A time that is malformed, or centuries away, is left for the C library to deal with.
static bool is_ordinary(const timespec* time) {
  return time && time->tv_sec >= 0 && time->tv_sec < 4000000000 && time->tv_nsec >= 0 &&
         time->tv_nsec < SECOND;
}

// Not every call says which clock its deadline is on, but the two are fifty years apart.
static bool on_wall_clock(const timespec& time) { return to_ns(time) > BOOT / 2; }

static int64_t time_until(const timespec& time) {
  return to_ns(time) - peek() - (on_wall_clock(time) ? BOOT : 0);
}

static clockid_t clock_of(const timespec& time) {
  return on_wall_clock(time) ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

// A deadline on the game's clock, as one on the machine's, for the length of one call.
class Deadline {
 public:
  explicit Deadline(const timespec* given, int64_t least_wait = 0)
      : given_(given), converted_(is_ordinary(given)) {
    if (!converted_) return;
    const int64_t left = time_until(*given);
    const int64_t wait = left <= 0 ? 0 : left < least_wait ? least_wait : left;
    real_ = to_timespec(machine_clock(clock_of(*given)) + wait);
  }

  // If the wait ran out, the game's clock must say so too.
  ~Deadline() {
    if (!converted_ || machine_clock(clock_of(*given_)) < to_ns(real_)) return;
    if (const int64_t left = time_until(*given_); left > 0) skipped += left;
  }

  operator const timespec*() const { return converted_ ? &real_ : given_; }

 private:
  const timespec* const given_;
  const bool converted_;
  timespec real_;
};

WRAP(int, mq_timedsend, mqd_t queue, const char* text, size_t size, unsigned priority,
     const timespec* until) {
  return __real_mq_timedsend(queue, text, size, priority, Deadline(until));
}

WRAP(ssize_t, mq_timedreceive, mqd_t queue, char* text, size_t size, unsigned* priority,
     const timespec* until) {
  return __real_mq_timedreceive(queue, text, size, priority, Deadline(until));
}

// A timer's first expiry is a deadline, unless it is relative or zero, which disarms the timer.
static itimerspec real_timer(itimerspec timer, bool absolute) {
  const timespec first = timer.it_value;
  if (absolute && (first.tv_sec || first.tv_nsec)) timer.it_value = *Deadline(&first);
  return timer;
}

WRAP(int, timer_settime, timer_t timer, int flags, const itimerspec* next, itimerspec* old) {
  if (!next) return __real_timer_settime(timer, flags, next, old);
  const itimerspec real = real_timer(*next, flags & TIMER_ABSTIME);
  return __real_timer_settime(timer, flags, &real, old);
}

WRAP(int, timerfd_settime, int timer, int flags, const itimerspec* next, itimerspec* old) {
  if (!next) return __real_timerfd_settime(timer, flags, next, old);
  const itimerspec real = real_timer(*next, flags & TFD_TIMER_ABSTIME);
  return __real_timerfd_settime(timer, flags, &real, old);
}

// The timed waits of std::future, on either clock.
#define WRAP_FUTURE_WAIT(name)                                                              \
  WRAP(bool, name, void* self, unsigned* word, unsigned value, bool timed, int64_t seconds, \
       int64_t ns) {                                                                        \
    const timespec until = {time_t(seconds), long(ns)};                                     \
    const Deadline deadline(&until);                                                        \
    const timespec real = *deadline;                                                        \
    return __real_##name(self, word, value, timed, real.tv_sec, real.tv_nsec);              \
  }
#if defined(__GLIBCXX__) && defined(__LP64__)
WRAP_FUTURE_WAIT(_ZNSt28__atomic_futex_unsigned_base19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE)
#if _GLIBCXX_RELEASE >= 11
WRAP_FUTURE_WAIT(_ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE)
#endif
#endif

// ---- pauses ----

// A pause is cut to a hundredth, but not below a millisecond. A long one in another thread or in a
// daemon is more likely a time limit than a delay, so it keeps its length.
WRAP(int, nanosleep, const timespec* asked, timespec* left) {
  if (!is_ordinary(asked)) return __real_nanosleep(asked, left);
  const int64_t whole = to_ns(*asked);
  const bool cut = whole > MILLISECOND && whole <= (in_player_thread() ? 30 : 5) * SECOND;
  const int64_t brief = !cut ? whole : whole > 100 * MILLISECOND ? whole / 100 : MILLISECOND;
  timespec pause = to_timespec(brief);
  const int result = __real_nanosleep(&pause, &pause);
  const int64_t rest = result == 0 || brief == 0 ? 0 : double(to_ns(pause)) / brief * whole;
  const bool counted_already = first_key_at && !cut;
  if (rest < whole && !counted_already) skipped += whole - rest;
  if (result == 0) let_children_settle();  // the pause may be there to give a daemon time
  else if (left) *left = to_timespec(rest < whole ? rest : whole);
  return result;
}

WRAP(int, clock_nanosleep, clockid_t clock, int flags, const timespec* asked, timespec* left) {
  if (!is_ordinary(asked) || (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC))
    return __real_clock_nanosleep(clock, flags, asked, left);
  const KeepErrno keep;
  const bool absolute = flags & TIMER_ABSTIME;
  const int64_t length = absolute ? time_until(*asked) : to_ns(*asked);
  const timespec pause = to_timespec(length > 0 ? length : 0);
  return __wrap_nanosleep(&pause, absolute ? nullptr : left) == 0 ? 0 : errno;
}

WRAP(int, usleep, useconds_t microseconds) {
  const timespec pause = to_timespec(microseconds * int64_t(1000));
  return __wrap_nanosleep(&pause, nullptr);
}

WRAP(unsigned, sleep, unsigned seconds) {
  timespec pause = {time_t(seconds), 0};
  return __wrap_nanosleep(&pause, &pause) == 0 ? 0 : pause.tv_sec;
}

}  // namespace shim
