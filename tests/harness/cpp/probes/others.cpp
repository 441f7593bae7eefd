// Keys, chance, daemons, paths, shortages and crashes.
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "probe.h"

extern "C" int nodelay(WINDOW*, bool);

// ---- keys ----

// Posts each thing that getKey returns.
static void echo_keys(void (*before_each)() = [] {}) {
  static char* board = shared_page();
  handle(SIGUSR1, [](int) {});
  handle(SIGUSR2, [](int) { ++board[0]; }, SA_RESTART);
  Map view(board, 2, 2);
  for (char text[9];; view.postNotice(text)) {
    before_each();
    sprintf(text, "%d", view.getKey());
  }
}

EXPERIMENT(keys) { echo_keys(); }

EXPERIMENT(keys_after_poll) {
  echo_keys([] {
    pollfd keyboard = {STDIN_FILENO, POLLIN, 0};
    CHECK(poll(&keyboard, 1, 0) == 0 || keyboard.fd == STDIN_FILENO);
    CHECK(poll(&keyboard, 1, -1) == 1 && keyboard.revents == POLLIN);
  });
}

EXPERIMENT(keys_after_select) {
  echo_keys([] {
    fd_set readable = {};
    FD_SET(STDIN_FILENO, &readable);
    CHECK(select(1, &readable, 0, 0, 0) == 1 && FD_ISSET(STDIN_FILENO, &readable));
  });
}

EXPERIMENT(no_delay) {
  Map view(shared_page(), 2, 2);
  nodelay(0, true);
  CHECK(view.getKey() == ERR);
}

EXPERIMENT(last_key) {
  char* board = shared_page();
  Map view(board, 2, 2);
  view.drawMap();
  munmap(board, 4096);
  view.getKey();
}

EXPERIMENT(draws_too_soon) {
  char* board = shared_page();
  Map view(board, 2, 2);
  for (int key; (key = view.getKey());) {
    view.drawMap();
    board[0] = key == 'p' ? G_PLR0 : G_GOLD;
  }
}

// SIGUSR2 changes the board, as another player would. SIGUSR1 draws it.
EXPERIMENT(redraws) {
  static char* board = shared_page();
  static Map view(board, 2, 2);
  handle(SIGUSR1, [](int) { view.drawMap(); }, SA_RESTART);
  handle(SIGUSR2, [](int) { ++board[0]; }, SA_RESTART);
  while (view.getKey()) view.drawMap();
}

// ---- chance ----

EXPERIMENT(chance) {
  unsigned from_kernel, from_device;
  timeval day;
  gettimeofday(&day, 0);
  CHECK(getrandom(&from_kernel, 4, 0) == 4 && read(open("/dev/urandom", 0), &from_device, 4) == 4);
  printf("%d ", rand());
  unsigned pid = getpid();
  srand(pid);
  printf("%d ", rand_r(&pid));
  printf("%d %ld %ld %ld %ld ", rand(), lrand48(), time(0), day.tv_usec, clock());
  printf("%ld %u %u", in_ms(0, CLOCK_MONOTONIC).tv_nsec, from_kernel, from_device);
}

// ---- daemons ----

// The course's recipe. The daemon takes a while, opens descriptors of its own, and signs in.
static void start_daemon(volatile char* page) {
  if (fork() > 0) return;
  if (fork() > 0) exit(0);
  setsid();
  for (int fd = 0; fd < sysconf(_SC_OPEN_MAX); ++fd) close(fd);
  for (int fd = 0; fd < 8; ++fd) open("log", O_WRONLY | O_CREAT, 0600);
  CHECK(chdir("/") == 0);
  for (volatile int work = 0; work < 2000000; ++work) {}
  shm_open("/by-the-daemon", O_RDWR | O_CREAT, 0600);
  page[0] = 1;
  pause();
}

EXPERIMENT(daemon_then_sleep) {
  char* page = shared_page();
  start_daemon(page);
  CHECK(page[0] == 0);
  usleep(1000);
  struct stat log;
  CHECK(page[0] == 1 && stat("log", &log) == 0 && log.st_size == 0);
}

EXPERIMENT(daemon_then_key) {
  char* page = shared_page();
  Map view(page, 2, 2);
  start_daemon(page);
  view.getKey();
}

EXPERIMENT(spinning_daemon) {
  if (fork() == 0)
    for (CHECK(daemon(0, 0) == 0);; getpid()) {}
  CHECK(sleep(1) == 0);
}

EXPERIMENT(strangers) {
  FAILS(kill(-1, 0), ESRCH);
  FAILS(kill(getppid(), 0), ESRCH);
}

// ---- paths ----

EXPERIMENT(paths) {
  FILE* log = fopen("/home/ada/611/log", "w");
  CHECK(log && fputs("x", log) >= 0 && fclose(log) == 0);
  CHECK(getc(fopen("log", "r")) == 'x');
  CHECK(write(open("/home/ada/611/myPipe", O_RDWR), "x", 1) == 1);
  CHECK(mkfifo("/home/ada/fifo", 0600) == 0 && chdir("/") == 0);
  const int fifo = open("/home/ada/fifo", O_RDWR);
  char byte;
  CHECK(write(fifo, "y", 1) == 1 && read(fifo, &byte, 1) == 1 && unlink("/home/ada/fifo") == 0);
  FAILS(open("/home/ada/fifo", O_RDONLY), ENOENT);
  FAILS(open("/tmp/lock", O_WRONLY), ENOENT);
  CHECK(chdir("/home/ada/611") == 0 && access("log", F_OK) == 0);
}

// ---- shortages ----

static void open_queue(int limited, rlim_t to) {
  const rlimit limit = {to, to};
  setrlimit((__rlimit_resource)limited, &limit);
  FAILS(mq_open("/probe", O_RDWR | O_CREAT, 0600, nullptr), EMFILE);
}

EXPERIMENT(no_queues) { open_queue(RLIMIT_MSGQUEUE, 0); }
EXPERIMENT(few_descriptors) { open_queue(RLIMIT_NOFILE, 6); }

EXPERIMENT(leaks_descriptors) {
  while (dup(0) >= 0) {}
  FAILS(shm_open("/probe", O_RDWR | O_CREAT, 0600), EMFILE);
}

// ---- crashes: each is on the line that is marked with its name ----

static int* volatile nowhere;
static Map* volatile no_map;

static int recurse(int depth) { return depth < 0 ? 0 : recurse(depth + 1) + 1; }  // stack

EXPERIMENT(crash_null) { *nowhere = 1; }  // null
EXPERIMENT(crash_stack) { recurse(0); }
EXPERIMENT(crash_library) { printf("%zu", strlen((char*)nowhere)); }  // library
EXPERIMENT(crash_throw) { throw 1; }  // throw
EXPERIMENT(crash_no_map) { no_map->drawMap(); }  // no_map

EXPERIMENT(crash_short) {
  char* page = shared_page();
  CHECK(truncate("/dev/shm/probe", 0) == 0);
  Map view(page, 2, 2);  // short
}

EXPERIMENT(crash_handler) {
  handle(SIGUSR1, [](int) { *nowhere = 1; });  // handler
  raise(SIGUSR1);
}

EXPERIMENT(crash_thread) {
  pthread_t thread;
  pthread_create(&thread, 0, [](void*) -> void* { abort(); }, 0);  // thread
  pthread_join(thread, 0);
}
