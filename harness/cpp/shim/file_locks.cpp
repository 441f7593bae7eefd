// Locks on files: flock, lockf and fcntl.
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim.h"

namespace shim {

static Lock lock_on_file(int fd) {
  const KeepErrno keep;
  struct stat file = {};
  fstat(fd, &file);
  return file.st_ino << 2 | 1;
}

enum class FileLocking { WAITS, TRIES, UNLOCKS, OTHER };

// Unlike a semaphore, a file lock may be taken or given back twice to no effect.
template <typename Call>
static int lock_file(int fd, FileLocking how, Call call) {
  if (how == FileLocking::OTHER) return call();
  const Lock lock = lock_on_file(fd);
  if (how == FileLocking::UNLOCKS && (holds(lock) || thread_has_guard)) giving_back(lock);
  const int result = call();
  if (result != 0 || holds(lock)) return result;
  if (how == FileLocking::WAITS) taken(lock);
  if (how == FileLocking::TRIES) taken_at_once(lock);
  return 0;
}

// Closing a file gives its lock back.
static void closing(int fd) {
  if (held_count && holds(lock_on_file(fd))) giving_back(lock_on_file(fd));
}

WRAP(int, flock, int fd, int operation) {
  const FileLocking how = operation == LOCK_EX               ? FileLocking::WAITS
                          : operation == (LOCK_EX | LOCK_NB) ? FileLocking::TRIES
                                                             : FileLocking::UNLOCKS;
  return lock_file(fd, how, [&] { return __real_flock(fd, operation); });
}

static FileLocking lockf_locking(int command) {
  return command == F_LOCK    ? FileLocking::WAITS
         : command == F_TLOCK ? FileLocking::TRIES
         : command == F_ULOCK ? FileLocking::UNLOCKS
                              : FileLocking::OTHER;
}

static FileLocking fcntl_locking(int command, const void* argument) {
  const bool waits = command == F_SETLKW || command == F_OFD_SETLKW;
  if (!argument || !(waits || command == F_SETLK || command == F_OFD_SETLK))
    return FileLocking::OTHER;
  if (static_cast<const struct flock*>(argument)->l_type != F_WRLCK) return FileLocking::UNLOCKS;
  return waits ? FileLocking::WAITS : FileLocking::TRIES;
}

#define WRAP_LOCKF(name, Offset)                                        \
  WRAP(int, name, int fd, int command, Offset size) {                   \
    return lock_file(fd, lockf_locking(command),                        \
                     [&] { return __real_##name(fd, command, size); }); \
  }
#define WRAP_FCNTL(name)                                                   \
  WRAP(int, name, int fd, int command, ...) {                              \
    va_list rest;                                                          \
    va_start(rest, command);                                               \
    void* const argument = va_arg(rest, void*);                            \
    va_end(rest);                                                          \
    return lock_file(fd, fcntl_locking(command, argument),                 \
                     [&] { return __real_##name(fd, command, argument); }); \
  }

WRAP_LOCKF(lockf, off_t)
WRAP_FCNTL(fcntl)
#if SINCE_GLIBC(28)
WRAP_LOCKF(lockf64, off64_t)
WRAP_FCNTL(fcntl64)
#endif

}  // namespace shim
