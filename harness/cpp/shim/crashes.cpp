// A crash is reported with the student's file and line, as a debugger would give them.
//
// The handler walks the stack, has addr2line name the places, and lets the signal end the process.
// It uses no heap, which may well be what the game has damaged.
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include "shim.h"

extern "C" char __executable_start, etext;  // the linker's marks round the program's own code

namespace shim {

constexpr int MOST_FRAMES = 24, MOST_PLACES = 4;
constexpr char SOURCES[] = "/submission/";  // what the build calls the submission's folder

static char frames[MOST_FRAMES][20];  // addresses in hex, innermost first
static int frame_count;

static _Unwind_Reason_Code note_frame(_Unwind_Context* context, void*) {
  int exact = 0;
  const char* address = reinterpret_cast<const char*>(_Unwind_GetIPInfo(context, &exact));
  if (!exact) --address;  // a return address belongs to the line after the call
  if (address >= &__executable_start && address < &etext)
    snprintf(frames[frame_count++], sizeof *frames, "%p", address);
  return frame_count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// Fills `text` with two lines for each frame: its function, then FILE:LINE.
static void run_addr2line(char* text, size_t room) {
  char program[40];
  snprintf(program, sizeof program, "/proc/%d/exe", getpid());
  const char* argv[MOST_FRAMES + 5] = {"addr2line", "-Cfi", "-e", program};
  for (int frame = 0; frame < frame_count; ++frame) argv[4 + frame] = frames[frame];
  int ends[2];
  if (pipe(ends) != 0) return;
  const pid_t child = vfork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execvp(argv[0], const_cast<char**>(argv));
    _exit(127);
  }
  __real_close(ends[1]);
  for (ssize_t got; room > 1 && (got = read(ends[0], text, room - 1)) > 0; room -= got) text += got;
  __real_close(ends[0]);
  if (child > 0) waitpid(child, nullptr, 0);
}

static void report_places() {
  static char text[1 << 16];
  if (frame_count) run_addr2line(text, sizeof text);
  char* rest = text;
  for (int places = 0; places < MOST_PLACES;) {
    char* const function = strsep(&rest, "\n");
    char* file = strsep(&rest, "\n");
    if (!file) return;
    if (strncmp(file, SOURCES, strlen(SOURCES)) != 0) continue;
    for (file += strlen(SOURCES); strncmp(file, "./", 2) == 0;) file += 2;
    if (char* remark = strstr(file, " (discriminator")) *remark = 0;
    if (char* parameters = strchr(function, '(')) *parameters = 0;
    char place[400];
    snprintf(place, sizeof place, "%.250s, in %.100s", file, function);
    event("crash", place);
    ++places;
  }
}

static int fatal_signal;

// A wrecked stack may crash the walk itself. The handler then runs again, with the frames so far.
static void on_crash(int number) {
  static bool reporting;
  if (!fatal_signal) {
    fatal_signal = number;
    struct statvfs space;
    if (number == SIGBUS && statvfs("/dev/shm", &space) == 0 && space.f_blocks && !space.f_bavail)
      event("short", "shm");
    _Unwind_Backtrace(note_frame, nullptr);
  }
  if (!reporting && in_player_process()) {
    reporting = true;
    report_places();
  }
  signal(fatal_signal, SIG_DFL);
  raise(fatal_signal);
}

static void catch_crashes() {
  static char spare_stack[1 << 17];  // for a game that has used its own up
  const stack_t stack = {spare_stack, 0, sizeof spare_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action = {};
  action.sa_handler = on_crash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  sigfillset(&action.sa_mask);
  const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP};
  for (const int number : crashes) sigdelset(&action.sa_mask, number);
  for (const int number : crashes) __real_sigaction(number, &action, nullptr);
}

}  // namespace shim
