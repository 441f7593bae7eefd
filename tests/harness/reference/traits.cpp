#include "traits.h"

#include <netinet/in.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

bool has(const char* trait) {
  static const char* const traits = getenv("TRAITS") ? getenv("TRAITS") : "";
  const size_t size = strlen(trait);
  for (const char* at = traits; (at = strstr(at, trait)); at += size)
    if ((at == traits || at[-1] == ' ') && (at[size] == ' ' || !at[size])) return true;
  return false;
}

bool has(const char* trait, int player) {
  return has((trait + ("-" + std::to_string(player))).c_str());
}

[[noreturn]] static void hang() {
  for (;;) pause();
}

[[noreturn]] static void flood(int fd, char byte) {
  static char block[1 << 16];
  memset(block, byte, sizeof block);
  for (;;) write(fd, block, sizeof block);
}

void misbehave(const char* when) {
  auto asked = [when](const char* what) { return has((std::string(when) + ":" + what).c_str()); };
  if (asked("hang")) hang();
  if (asked("crash")) raise(SIGSEGV);
  if (asked("exit")) _exit(0);
  if (asked("flood")) flood(4, 0);
  if (asked("flood-events")) flood(5, 'x');
  if (asked("flood-output")) flood(1, 'x');
  if (asked("garbage")) write(4, "Segmentation? Never.", 20), _exit(0);
  if (asked("escapes")) fputs("\x1b[2J[bold]<x>&\x01\xff", stderr), abort();
  if (asked("absurd")) {
    const int size[] = {2000000000, 2000000000};
    write(4, size, sizeof size);
    hang();
  }
  if (asked("eat"))
    for (;;) memset(new char[1 << 20], 1, 1 << 20);
  if (asked("eat-shared")) {
    for (int block = 0; block < 1000; ++block)
      memset(mmap(nullptr, 1 << 20, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1, 1 << 20);
    hang();
  }
  if (asked("daemon") && fork() == 0) setsid(), signal(SIGTERM, SIG_IGN), hang();
  if (asked("fork")) {
    for (int child = 0; child < 80; ++child)
      if (fork() == 0) setsid(), hang();
    hang();
  }
  if (asked("stray-signal")) kill(getppid(), SIGTERM);
}

int start_daemon() {
  int report[2];
  pipe(report);
  if (fork() > 0) {
    pid_t pid;
    read(report[0], &pid, sizeof pid);
    return pid;
  }
  if (fork() > 0) _exit(0);
  setsid();
  signal(SIGHUP, SIG_DFL);
  const pid_t pid = getpid();
  write(report[1], &pid, sizeof pid);
  for (int fd = 0; fd < 1024; ++fd) close(fd);
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = {AF_INET, htons(42424), {htonl(INADDR_LOOPBACK)}};
  bind(listener, (const sockaddr*)&address, sizeof address);
  listen(listener, 1);
  accept(listener, nullptr, nullptr);
  hang();
}

int from_wasd(int key) {
  const std::string ours = "aswdhjkl", theirs = "hjkl....";
  const size_t at = ours.find(key);
  return at == std::string::npos ? key : theirs[at];
}
