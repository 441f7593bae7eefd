// The shim's part for IPC objects.
//
//   names       IPC names get the room's name in front, so runs stay apart, and are reported
//   semaphores  each taking and giving back is reported with the board's checksum
#include <fcntl.h>
#include <limits.h>
#include <mqueue.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string_view>

#include "shim.h"

using goldchase_kit::event;
using goldchase_kit::noted;

const char* goldchase_kit::shim_offers() { return "notices locks objects"; }

// ---- names ----

namespace {

const char* room = "goldchase";

// "/game" becomes "/ROOM-game". A name that the system would refuse stays one that it refuses.
struct Private {
  char name[PATH_MAX];
  explicit Private(const char* given, const char* report_as = nullptr) {
    const size_t slashes = strspn(given, "/");
    snprintf(name, sizeof name, "%.*s%s-%s", int(slashes), given, room, given + slashes);
    if (!report_as) return;
    char line[sizeof name + 8];
    snprintf(line, sizeof line, "%s %s", report_as, name);
    event("object", line);
  }
};

}  // namespace

WRAP(int, shm_unlink, const char* name) { return __real_shm_unlink(Private(name).name); }
WRAP(int, sem_unlink, const char* name) { return __real_sem_unlink(Private(name).name); }
WRAP(int, mq_unlink, const char* name) { return __real_mq_unlink(Private(name).name); }

WRAP(mqd_t, mq_open, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  mq_attr* attributes = flags & O_CREAT ? va_arg(rest, mq_attr*) : nullptr;
  va_end(rest);
  return __real_mq_open(Private(name, "mq").name, flags, mode, attributes);
}

// ---- semaphores ----

namespace {

uint32_t crc_table[8][256];

void make_crc_table() {
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& slice : crc_table) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
      slice[byte] = crc;
    }
  }
}

// zlib's CRC-32 in hex, or "-" of nothing. It takes eight bytes at a time: a board may hold a million.
struct Checksum {
  char digits[9] = "-";
  Checksum() = default;
  Checksum(const unsigned char* data, size_t size) {
    if (!data) return;
    uint32_t crc = ~0u;
    for (; size >= 8; data += 8, size -= 8) {
      uint32_t next = 0;
#pragma GCC unroll 8
      for (int i = 0; i < 8; ++i)
        next ^= crc_table[7 - i][data[i] ^ (i < 4 ? crc >> 8 * i & 255 : 0)];
      crc = next;
    }
    while (size--) crc = crc >> 8 ^ crc_table[0][(crc ^ *data++) & 255];
    snprintf(digits, sizeof digits, "%08x", ~crc);
  }
};

Checksum of_board() {
  size_t size;
  const unsigned char* board = goldchase_kit::live_board(&size);
  return Checksum(board, size);
}

// Until the Map is made nobody knows where in the segment the board lies. So the whole segment is
// copied when it is opened and at each unlock, and the board's part is reported afterwards.
struct {
  int fd;
  bool done;
  const unsigned char* mapping;
  unsigned char copy[1 << 21];
  ssize_t size;

  void remember() {
    if (!done && fd >= 0) size = pread(fd, copy, sizeof copy, 0);
  }
  bool is(int other) const {
    struct stat ours, theirs;
    return !fstat(fd, &ours) && !fstat(other, &theirs) && ours.st_ino == theirs.st_ino;
  }
} segment;

// A semaphore is no lock if other processes cannot see it, or if it was made to let several in, as
// one that counts free seats is. Such semaphores are not reported.
sem_t* no_locks[32];
std::atomic<unsigned> no_lock_count;

// An unnamed semaphore is known by its place in its page, which is the same in every process.
long place_of(sem_t* semaphore) { return reinterpret_cast<uintptr_t>(semaphore) % getpagesize(); }

bool is_listed(sem_t* semaphore) { return std::count(no_locks, std::end(no_locks), semaphore); }

void list_as_no_lock(sem_t* semaphore) {
  if (!is_listed(semaphore)) no_locks[no_lock_count++ % std::size(no_locks)] = semaphore;
}

bool in_shared_memory(const void* address) {
  FILE* maps = fopen("/proc/self/maps", "re");
  if (!maps) return true;
  const uintptr_t at = reinterpret_cast<uintptr_t>(address);
  unsigned long start, end;
  char mode[5] = "";
  while (fscanf(maps, "%lx-%lx %4s%*[^\n]", &start, &end, mode) == 3 && end <= at) {}
  fclose(maps);
  return mode[3] == 's';
}

// The first lock that a game opens or takes is held to guard the board, and any other counts too
// while the main thread holds it. Other threads wait on semaphores to be woken, and lock just to
// draw, so they are reported only when they have changed the board under the guard.
sem_t* guard;
char guard_name[PATH_MAX];
std::atomic<int> depth;
std::atomic<sem_t*> held[8];
thread_local Checksum when_taken;

bool in_main_thread() { return syscall(SYS_gettid) == getpid(); }

bool is_lock(sem_t* semaphore) {
  return semaphore == guard || !(is_listed(semaphore) || noted("place", place_of(semaphore)));
}

int taken(sem_t* semaphore, int result) {
  if (result != 0 || !is_lock(semaphore)) return result;
  if (!in_main_thread()) {
    if (semaphore == guard) when_taken = of_board();
    return 0;
  }
  if (!guard) guard = semaphore;
  for (auto& slot : held) {
    sem_t* empty = nullptr;
    if (!slot.compare_exchange_strong(empty, semaphore)) continue;
    if (depth++ == 0) event("lock", of_board().digits);
    break;
  }
  return 0;
}

void giving_back(sem_t* semaphore) {
  if (!in_main_thread()) {
    if (semaphore != guard) return;
    segment.remember();
    const Checksum now = of_board();
    if (strcmp(now.digits, when_taken.digits) == 0) return;
    event("lock", when_taken.digits);
    return event("unlock", now.digits);
  }
  for (auto& slot : held) {
    sem_t* expected = semaphore;
    if (!slot.compare_exchange_strong(expected, nullptr)) continue;
    if (--depth > 0) return;
    segment.remember();
    return event("unlock", of_board().digits);
  }
  if (semaphore == guard) event("unlock", of_board().digits);  // given back without being taken
}

}  // namespace

void goldchase_kit::shim_meets_board(const unsigned char* board, size_t size) {
  segment.done = true;
  const ssize_t offset = board - segment.mapping;
  if (depth == 0 && segment.mapping && offset >= 0 && offset + ssize_t(size) <= segment.size)
    event("guarded", Checksum(segment.copy + offset, size).digits);
}

WRAP(int, shm_open, const char* name, int flags, mode_t mode) {
  const int fd = __real_shm_open(Private(name, "shm").name, flags, mode);
  if (fd >= 0 && !segment.done && !segment.is(fd)) {
    if (segment.fd >= 0) close(segment.fd);
    segment.fd = fcntl(fd, F_DUPFD_CLOEXEC, 100);
    segment.mapping = nullptr;
    segment.remember();
  }
  return fd;
}

WRAP(void*, mmap, void* hint, size_t size, int access, int flags, int fd, off_t offset) {
  void* address = __real_mmap(hint, size, access, flags, fd, offset);
  if (address != MAP_FAILED && fd >= 0 && segment.is(fd))
    segment.mapping = static_cast<unsigned char*>(address) - offset;
  return address;
}

WRAP(sem_t*, sem_open, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  const unsigned value = flags & O_CREAT ? va_arg(rest, unsigned) : 1;
  va_end(rest);
  const Private own(name, "sem");
  sem_t* semaphore = value == 0 ? __real_sem_open(own.name, flags | O_EXCL, mode, 0) : SEM_FAILED;
  const bool made_locked = semaphore != SEM_FAILED;
  if (!made_locked) semaphore = __real_sem_open(own.name, flags, mode, value);
  if (semaphore == SEM_FAILED) return semaphore;
  std::replace(no_locks, std::end(no_locks), semaphore, (sem_t*)nullptr);  // the address may be used again
  const long name_hash = std::hash<std::string_view>()(own.name);
  if (noted("name", name_hash, value > 1 ? O_CREAT : 0)) {
    list_as_no_lock(semaphore);
  } else if (!guard || strcmp(guard_name, own.name) == 0) {
    guard = semaphore;
    strcpy(guard_name, own.name);
    if (made_locked) taken(semaphore, 0);
  }
  return semaphore;
}

WRAP(int, sem_init, sem_t* semaphore, int shared, unsigned value) {
  const int result = __real_sem_init(semaphore, shared, value);
  if (!shared || !in_shared_memory(semaphore)) list_as_no_lock(semaphore);
  else if (value > 1) noted("place", place_of(semaphore), O_CREAT);
  else if (!guard && value == 0) taken(semaphore, result);
  else if (!guard) guard = semaphore;
  return result;
}

WRAP(int, sem_wait, sem_t* semaphore) {
  if (semaphore == guard && depth > 0 && in_main_thread()) event("relock", "");
  return taken(semaphore, __real_sem_wait(semaphore));
}

WRAP(int, sem_trywait, sem_t* semaphore) { return taken(semaphore, __real_sem_trywait(semaphore)); }

WRAP(int, sem_timedwait, sem_t* semaphore, const timespec* until) {
  return taken(semaphore, __real_sem_timedwait(semaphore, until));
}

WRAP(int, sem_post, sem_t* semaphore) {
  giving_back(semaphore);
  return __real_sem_post(semaphore);
}

[[gnu::constructor(102)]] static void begin() {
  make_crc_table();
  segment.fd = -1;
  if (const char* name = getenv("GOLDCHASE_ROOM")) room = name;
}
