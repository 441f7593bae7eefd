// Forks and daemons.
//
// A game that forks a daemon works on a quiet machine because of who gets there first: the parent
// runs on while the daemon starts, and the daemon is ready before the person has pressed a key or
// the parent's sleep(1) is over. The shim holds them to that order on a busy machine too.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>

#include "shim.h"

namespace shim {

constexpr unsigned MOST_CHILDREN = 64;
constexpr int64_t SPINNING = 30 * MILLISECOND;  // CPU time after which nobody waits for a process

// The player's forks and theirs, oldest first, in memory that they all share.
struct Family {
  std::atomic<bool> handed_over;
  std::atomic<unsigned> count;
  struct Child {
    std::atomic<pid_t> pid;  // 0 once it need not be waited for
    std::atomic<bool> started;
  } children[MOST_CHILDREN];
};

static Family* family;
static unsigned first_younger;  // the children from here on were forked after this process
static bool has_new_children;
static thread_local char this_thread;  // only its address is used
static const char* player_thread;     // null in a fork
static int first_own_descriptor;

static void become_player_thread() { player_thread = &this_thread; }
static bool in_player_process() { return player_thread; }
bool in_player_thread() { return player_thread == &this_thread; }
int own_descriptors() { return first_own_descriptor; }

// A daemon closes every descriptor up to the limit, which may be a thousand million.
static void start_processes() {
  become_player_thread();
  rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  if (limit.rlim_cur > USUAL_DESCRIPTORS) {
    limit.rlim_cur = USUAL_DESCRIPTORS;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  first_own_descriptor = limit.rlim_cur - 8;
}

// Fills `text` with the start of /proc/PID/NAME, and returns its length.
static size_t read_proc_file(pid_t pid, const char* name, char* text, size_t room) {
  snprintf(text, room, "/proc/%d/%s", pid, name);
  const int fd = __real_open(text, O_RDONLY);
  const ssize_t size = read(fd, text, room - 1);
  __real_close(fd);
  text[size < 0 ? 0 : size] = 0;
  return size < 0 ? 0 : size;
}

// The letter that ps shows; X if the process has gone.
static char state_of(pid_t pid) {
  char text[128];
  read_proc_file(pid, "stat", text, sizeof text);
  const char* const name_end = strrchr(text, ')');
  return name_end ? name_end[2] : 'X';
}

static int64_t cpu_time_of(pid_t pid) {
  clockid_t clock;
  return clock_getcpuclockid(pid, &clock) == 0 ? machine_clock(clock) : 0;
}

// Waits until the process has started, and is asleep. False if it has ended or is spinning.
static bool await_sleep(pid_t pid, const std::atomic<bool>* started = nullptr) {
  const int64_t limit = cpu_time_of(pid) + SPINNING;
  for (const timespec moment = {0, MILLISECOND / 5};; __real_nanosleep(&moment, nullptr)) {
    const bool under_way = !started || *started;
    const char state = state_of(pid);
    if (state == 'X' || state == 'Z' || cpu_time_of(pid) > limit) return false;
    if (under_way && state != 'R' && state != 'D') return true;
  }
}

void let_children_settle() {
  const KeepErrno keep;
  has_new_children = false;
  for (unsigned at = first_younger; family && at < family->count && at < MOST_CHILDREN; ++at) {
    Family::Child& child = family->children[at];
    if (child.pid && !await_sleep(child.pid, &child.started)) child.pid = 0;
  }
}

// For where a person would now take a moment.
static void catch_up_with_children() {
  if (has_new_children) let_children_settle();
  notice_hand_over();
}

// A daemon closes its descriptors and opens others, which must not be taken for the events pipe.
static void move_events_aside() {
  int& events = goldchase_kit::events;
  if (events >= 0 && events < own_descriptors())
    events = __real_fcntl(events, F_DUPFD_CLOEXEC, own_descriptors());
  unsetenv("GOLDCHASE_EVENTS");
}

WRAP(int, close, int fd) {
  if (fd >= own_descriptors() && fd == goldchase_kit::events) return errno = EBADF, -1;
  closing(fd);
  return __real_close(fd);
}

WRAP(pid_t, fork, void) {
  if (!family) {
    const int access = PROT_READ | PROT_WRITE;
    void* const page = mmap(nullptr, sizeof *family, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED) family = static_cast<Family*>(page);
    if (family) handed_over = &family->handed_over;
  }
  const unsigned index = family ? family->count++ : MOST_CHILDREN;
  Family::Child* const child = index < MOST_CHILDREN ? &family->children[index] : nullptr;
  const pid_t parent = getpid(), pid = __real_fork();
  const KeepErrno keep;
  if (pid < 0 && child) report_shortage("fork");
  if (pid > 0 && child) child->pid = pid;
  has_new_children = pid > 0;
  if (pid != 0) return pid;

  player_thread = nullptr;
  first_younger = index + 1;
  move_events_aside();
  if (child) {
    await_sleep(parent);
    child->started = true;
  }
  return 0;
}

// As the C library's, which would fork behind the shim's back.
WRAP(int, daemon, int keep_folder, int keep_streams) {
  const pid_t pid = __wrap_fork();
  if (pid > 0) _exit(0);
  if (pid < 0 || setsid() < 0 || (!keep_folder && chdir("/") != 0)) return -1;
  if (keep_streams) return 0;
  const int null = __real_open("/dev/null", O_RDWR);
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) dup2(null, stream);
  if (null > STDERR_FILENO) __real_close(null);
  return 0;
}

}  // namespace shim
