// The named objects that a game opens, and the failures that are the machine's and not the game's.
#include <fcntl.h>
#include <limits.h>
#include <mqueue.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "shim.h"

namespace shim {

static void report_object(const char* kind, const char* name) {
  char line[NAME_MAX + 16];
  snprintf(line, sizeof line, "%s %s", kind, name);
  event("object", line);
}

// A game that has filled a table of the usual size has leaked descriptors.
static bool has_leaked_descriptors() {
  rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  const int spare = __real_open("/", O_PATH);
  __real_close(spare);
  return spare < 0 && limit.rlim_cur >= USUAL_DESCRIPTORS;
}

// For after a call has failed. It speaks only if errno blames the machine.
static void report_shortage(const char* of) {
  const KeepErrno keep;
  const int cause = errno;
  if (cause == ENFILE || cause == ENOSPC || cause == EDQUOT || cause == ENOMEM ||
      cause == EAGAIN || cause == ENOSYS || (cause == EMFILE && !has_leaked_descriptors()))
    event("short", of);
}

WRAP(int, shm_open, const char* name, int flags, mode_t mode) {
  report_object("shm", name);
  const int fd = __real_shm_open(name, flags, mode);
  if (fd >= 0) opened_segment(fd);
  else report_shortage("shm");
  return fd;
}

WRAP(mqd_t, mq_open, const char* name, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  mq_attr* const attributes = flags & O_CREAT ? va_arg(rest, mq_attr*) : nullptr;
  va_end(rest);
  report_object("mq", name);
  const mqd_t queue = __real_mq_open(name, flags, mode, attributes);
  if (queue < 0) report_shortage("mq");
  return queue;
}

#ifdef __GLIBC__
// What _FORTIFY_SOURCE makes of a call with two arguments. With O_CREAT it rightly aborts.
WRAP(mqd_t, __mq_open_2, const char* name, int flags) {
  return flags & O_CREAT ? __real___mq_open_2(name, flags) : __wrap_mq_open(name, flags);
}
#endif

// System V says ENOSPC when the machine's table is full.
static int after_get(int id, const char* kind) {
  if (id < 0) report_shortage(kind);
  return id;
}

WRAP(int, shmget, key_t key, size_t size, int flags) {
  return after_get(__real_shmget(key, size, flags), "shm");
}

WRAP(int, semget, key_t key, int count, int flags) {
  return after_get(__real_semget(key, count, flags), "sem");
}

WRAP(int, msgget, key_t key, int flags) { return after_get(__real_msgget(key, flags), "mq"); }

}  // namespace shim
