// Paths that exist only on the student's machine, such as /home/ada/611/mymap.txt.
//
// When a path with a folder in it is not found, the call is tried again on the same file name in
// the folder where the game started. That is where the harness puts the map.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ipc.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim.h"

extern "C" int __real_access(const char*, int);

namespace shim {

static char first_folder[PATH_MAX];

static void start_paths() {
  if (!getcwd(first_folder, sizeof first_folder)) *first_folder = 0;
}

static bool failed(int result) { return result < 0; }
static bool failed(FILE* result) { return !result; }

template <typename Call>
static auto there_or_here(const char* path, Call call) {
  const int saved = errno;
  const auto result = call(path);
  if (!failed(result) || (errno != ENOENT && errno != EROFS)) return result;
  const char* const name = strrchr(path, '/');
  if (!name || !name[1] || !*first_folder) return result;
  char here[PATH_MAX + NAME_MAX];
  snprintf(here, sizeof here, "%s%s", first_folder, name);
  errno = saved;
  return call(here);
}

static bool folder_is_missing(const char* path) {
  const KeepErrno keep;
  const char* const name = strrchr(path, '/');
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%.*s/.", int(name ? name - path : 0), path);
  return __real_access(folder, F_OK) != 0;
}

static bool is_random_device(const char* path) {
  return path && (strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0);
}

// A missing file that is opened for writing in a missing folder is a FIFO or a log that the student
// made by hand, to watch a daemon through. What is written to it is thrown away.
static int open_file(const char* path, int flags, mode_t mode) {
  if (is_random_device(path)) return open_random_bytes();
  const int fd = there_or_here(path, [&](const char* at) { return __real_open(at, flags, mode); });
  if (fd < 0 && errno == ENOENT && (flags & O_ACCMODE) != O_RDONLY && folder_is_missing(path))
    return __real_open("/dev/null", flags & O_ACCMODE);
  return fd;
}

#define WRAP_OPEN(name)                                    \
  WRAP(int, name, const char* path, int flags, ...) {      \
    va_list rest;                                          \
    va_start(rest, flags);                                 \
    const mode_t mode = va_arg(rest, mode_t);              \
    va_end(rest);                                          \
    return open_file(path, flags, mode);                   \
  }

WRAP_OPEN(open)
WRAP_OPEN(open64)
WRAP(int, __open_2, const char* path, int flags) { return open_file(path, flags, 0); }
WRAP(int, __open64_2, const char* path, int flags) { return open_file(path, flags, 0); }

WRAP(int, creat, const char* path, mode_t mode) {
  return open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

WRAP(int, mkfifo, const char* path, mode_t mode) {
  return there_or_here(path, [&](const char* at) { return __real_mkfifo(at, mode); });
}

WRAP(int, access, const char* path, int mode) {
  return there_or_here(path, [&](const char* at) { return __real_access(at, mode); });
}

#if SINCE_GLIBC(33)
WRAP(int, stat, const char* path, struct stat* status) {
  return there_or_here(path, [&](const char* at) { return __real_stat(at, status); });
}

WRAP(int, stat64, const char* path, struct stat64* status) {
  return there_or_here(path, [&](const char* at) { return __real_stat64(at, status); });
}
#endif

WRAP(int, unlink, const char* path) { return there_or_here(path, __real_unlink); }
WRAP(int, remove, const char* path) { return there_or_here(path, __real_remove); }

WRAP(int, chdir, const char* path) {
  const int result = __real_chdir(path);
  return result != 0 && errno == ENOENT && *path == '/' ? __real_chdir(first_folder) : result;
}

// Games make their System V keys from any file that they have to hand, such as their own source.
WRAP(key_t, ftok, const char* path, int project) {
  const key_t key = __real_ftok(path, project);
  if (key != -1 || errno != ENOENT) return key;
  unsigned hash = 0;
  while (*path) hash = hash * 31 + *path++;
  return (project & 0x7f) << 24 | (hash & 0xffffff);
}

static FILE* open_stream(const char* path, const char* mode) {
  if (is_random_device(path)) return fdopen(open_random_bytes(), "r");
  static const auto real = reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"));
  return there_or_here(path, [&](const char* at) { return real(at, mode); });
}

}  // namespace shim

// std::fstream calls these from inside the C++ library, where --wrap does not reach. A definition
// in the program itself does.
extern "C" FILE* fopen(const char* path, const char* mode) { return shim::open_stream(path, mode); }

#ifdef __GLIBC__
extern "C" FILE* fopen64(const char* path, const char* mode) { return fopen(path, mode); }
#endif
