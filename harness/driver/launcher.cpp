// The first process in a sandbox. It starts programs there when the harness asks, so that a room's
// players share one sandbox. When the harness hangs up it exits, and Linux kills all the rest.
//
//   launcher UID GID [RESOURCE LIMIT]...      A UID of 0 keeps the user that it has.
//
// Standard input is a socket to the harness. launcher.py is the other end, and lists the messages.
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/msg.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HARNESS = 0, MOST_FDS = 8, MOST_WORDS = 4096, OUT_OF_THE_WAY = 16 };
enum { START, SIGNAL, CLEAR, SKIP, ANSWER, ENDED };

struct Message {
  int kind, pid, number, kilobytes;
};

// The descriptors that go with a message.
union Parcel {
  cmsghdr header;
  char space[CMSG_SPACE(MOST_FDS * sizeof(int))];
};

static char** limits;

static void tell(Message message, int fd = -1) {
  Parcel parcel = {};
  iovec content = {&message, sizeof message};
  msghdr envelope = {};
  envelope.msg_iov = &content;
  envelope.msg_iovlen = 1;
  if (fd >= 0) {
    parcel.header.cmsg_len = CMSG_LEN(sizeof fd);
    parcel.header.cmsg_level = SOL_SOCKET;
    parcel.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&parcel.header), &fd, sizeof fd);
    envelope.msg_control = &parcel;
    envelope.msg_controllen = CMSG_SPACE(sizeof fd);
  }
  if (sendmsg(HARNESS, &envelope, MSG_NOSIGNAL) < 0) _exit(0);
}

// Runs a program with `fds` as its 0, 1, 2 and so on, and answers with its pid or an errno.
static void start(char** argv, char** environment, int* fds, int count) {
  static volatile int error;  // The child shares this memory until its exec.
  error = 0;
  const pid_t pid = vfork();
  if (pid == 0) {
    setsid();
    for (int i = 0; i < count; ++i) fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    for (int i = 0; i < count; ++i) dup2(fds[i], i);
    for (char** pair = limits; *pair; pair += 2) {
      const rlimit limit = {strtoull(pair[1], nullptr, 10), strtoull(pair[1], nullptr, 10)};
      setrlimit(atoi(pair[0]), &limit);  // If this fails, a lower limit is already in force.
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execve(argv[0], argv, environment);
    error = errno;
    _exit(127);
  }
  tell({ANSWER, pid, pid < 0 ? errno : error, 0});
}

static void report_endings(int options) {
  int status;
  rusage usage;
  for (pid_t pid; (pid = wait4(-1, &status, options | __WALL, &usage)) > 0;)
    tell({ENDED, pid, status, int(usage.ru_maxrss)});
}

// Kills every other process, and answers with the number of System V objects that are left.
static void clear() {
  kill(-1, SIGKILL);
  report_endings(0);
  shm_info memory = {};
  seminfo semaphores = {};
  msginfo queues = {};
  shmctl(0, SHM_INFO, (shmid_ds*)&memory);
  semctl(0, 0, SEM_INFO, &semaphores);
  msgctl(0, MSG_INFO, (msqid_ds*)&queues);
  tell({ANSWER, 0, memory.used_ids + semaphores.semusz + queues.msgpool, 0});
}

static void skip_pids(int count) {
  for (int skipped = 0; skipped < count; ++skipped) {
    if (vfork() == 0) _exit(0);
    wait(nullptr);
  }
  tell({ANSWER, 0, 0, 0});
}

static void serve_request() {
  static struct {
    Message head;
    char text[1 << 17];
  } request;
  Parcel parcel = {};
  iovec content = {&request, sizeof request};
  msghdr envelope = {};
  envelope.msg_iov = &content;
  envelope.msg_iovlen = 1;
  envelope.msg_control = &parcel;
  envelope.msg_controllen = sizeof parcel;
  const ssize_t size = recvmsg(HARNESS, &envelope, MSG_CMSG_CLOEXEC);
  if (size <= 0) _exit(0);
  if (request.head.kind == CLEAR) return clear();
  if (request.head.kind == SKIP) return skip_pids(request.head.number);
  if (request.head.kind == SIGNAL) {
    kill(request.head.pid, request.head.number);
    return tell({ANSWER, 0, 0, 0});
  }

  // The text is `number` arguments and then the environment, each word ended by a null.
  static char* words[MOST_WORDS + 2];
  const int arguments = request.head.number;
  int found = 0;
  for (char* word = request.text; word < (char*)&request + size && found < MOST_WORDS;) {
    words[found++] = word;
    word += strlen(word) + 1;
    if (found == arguments) words[found++] = nullptr;
  }
  words[found] = nullptr;

  int fds[MOST_FDS];
  const int* received = (int*)CMSG_DATA(&parcel.header);
  const int count = (parcel.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
  memcpy(fds, received, count * sizeof(int));
  start(words, words + arguments + 1, fds, count);
  for (int i = 0; i < count; ++i) close(received[i]);
}

int main(int, char** argv) {
  if (getpid() != 1) return 1;  // Outside a sandbox, clear() would kill all of the user's programs.
  const int uid = atoi(argv[1]), gid = atoi(argv[2]);
  limits = argv + 3;
  if (uid && (setgroups(0, nullptr) || setgid(gid) || setuid(uid))) return 1;
  prctl(PR_SET_DUMPABLE, 0);  // The programs may not trace this process or take its socket.

  // Every program starts alike, so that even one that reads stray memory plays the same each time.
  personality(ADDR_NO_RANDOMIZE);
  umask(022);
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);

  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_SETMASK, &child_ended, nullptr);
  pollfd waits[] = {{HARNESS, POLLIN, 0}, {signalfd(-1, &child_ended, SFD_CLOEXEC), POLLIN, 0}};

  tell({ANSWER, 0, 0, 0}, open("/", O_PATH | O_CLOEXEC));
  for (;;) {
    if (poll(waits, 2, -1) < 0) continue;
    signalfd_siginfo ignored;
    if (waits[1].revents && read(waits[1].fd, &ignored, sizeof ignored)) report_endings(WNOHANG);
    if (waits[0].revents) serve_request();
  }
}
