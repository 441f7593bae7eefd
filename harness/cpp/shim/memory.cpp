// The memory that a game shares with other players.
//
// Until the Map is made, nobody knows where in it the board lies. So each segment is copied when it
// is opened and at each unlock, and compared with that copy at the next lock. Once the Map is made,
// the shim can say whether any of the bytes that changed without the lock were the board's.
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shim.h"

namespace shim {

constexpr size_t LARGEST_SEGMENT = 1 << 21;

struct Segment {
  ino_t inode;
  int fd;                       // the shim's own, until the Map is made; -1 for System V
  const unsigned char* start;   // where the segment's first byte is, or would be, mapped
  size_t copied;
  unsigned char copy[LARGEST_SEGMENT];
  bool changed_unlocked[LARGEST_SEGMENT];
};

struct Mapping {
  const unsigned char* start;
  size_t size;
};

static Segment segments[3];
static unsigned segment_count;
static Mapping mappings[16];
static unsigned mapping_count;
static bool board_known;

// A file is read through its descriptor, since a mapping may be longer or shorter than the file.
static size_t read_segment(const Segment& segment, unsigned char* into) {
  if (segment.fd >= 0) {
    const ssize_t size = pread(segment.fd, into, LARGEST_SEGMENT, 0);
    return size < 0 ? 0 : size;
  }
  if (!in_shared_memory(segment.start)) return 0;
  memcpy(into, segment.start, segment.copied);
  return segment.copied;
}

static void remember(Segment& segment) { segment.copied = read_segment(segment, segment.copy); }

void remember_segments() {
  for (unsigned index = 0; index < segment_count && !board_known; ++index)
    remember(segments[index]);
}

void note_unlocked_changes() {
  static unsigned char now[LARGEST_SEGMENT];
  for (unsigned index = 0; index < segment_count && !board_known; ++index) {
    Segment& segment = segments[index];
    const size_t size = read_segment(segment, now);
    for (size_t at = 0; at < size; ++at)
      if (now[at] != segment.copy[at]) segment.changed_unlocked[at] = true;
  }
}

static Segment* new_segment() {
  const bool has_room = segment_count < sizeof segments / sizeof *segments;
  return has_room && !board_known ? &segments[segment_count++] : nullptr;
}

static Segment* segment_of(int fd) {
  const KeepErrno keep;
  struct stat file;
  if (board_known || fstat(fd, &file) != 0) return nullptr;
  for (unsigned index = 0; index < segment_count; ++index)
    if (segments[index].fd >= 0 && segments[index].inode == file.st_ino) return &segments[index];
  const int own = __real_fcntl(fd, F_DUPFD_CLOEXEC, own_descriptors());
  Segment* const segment = own < 0 ? nullptr : new_segment();
  if (!segment) {
    __real_close(own);
    return nullptr;
  }
  segment->inode = file.st_ino;
  segment->fd = own;
  remember(*segment);
  return segment;
}

void opened_segment(int fd) { segment_of(fd); }

static void report_first_board(const unsigned char* board, size_t size) {
  if (held_count == 0) note_unlocked_changes();
  board_known = true;
  if (!in_shared_memory(board)) event("copy", "");
  for (unsigned index = 0; index < segment_count; ++index) {
    const Segment& segment = segments[index];
    const size_t offset = board - segment.start;
    if (!segment.start || board < segment.start || offset + size > segment.copied) continue;
    if (held_count == 0) event("guarded", Checksum(segment.copy + offset, size).digits);
    if (memchr(segment.changed_unlocked + offset, true, size)) event("unguarded", "");
  }
}

bool in_shared_memory(const void* address) {
  for (const Mapping& mapping : mappings)
    if (address >= mapping.start && address < mapping.start + mapping.size) return true;
  return false;
}

// The rest of the last page is shared too, and games rely on that.
static const unsigned char* mapped(const void* address, size_t size) {
  const auto start = static_cast<const unsigned char*>(address);
  const size_t page = getpagesize();
  Mapping* slot = &mappings[mapping_count++ % (sizeof mappings / sizeof *mappings)];
  for (Mapping& mapping : mappings)
    if (!mapping.start) slot = &mapping;
  *slot = {start, (size + page - 1) / page * page};
  return start;
}

static void unmapped(const void* address) {
  for (Mapping& mapping : mappings)
    if (mapping.start == address) mapping = {};
}

static void* after_mmap(void* address, size_t size, int flags, int fd, int64_t offset) {
  if (address == MAP_FAILED || !(flags & MAP_SHARED) || flags & MAP_ANONYMOUS) return address;
  const unsigned char* const start = mapped(address, size);
  if (Segment* segment = segment_of(fd)) segment->start = start - offset;
  return address;
}

WRAP(void*, mmap, void* hint, size_t size, int access, int flags, int fd, off_t offset) {
  return after_mmap(__real_mmap(hint, size, access, flags, fd, offset), size, flags, fd, offset);
}

#ifdef __GLIBC__
WRAP(void*, mmap64, void* hint, size_t size, int access, int flags, int fd, off64_t offset) {
  return after_mmap(__real_mmap64(hint, size, access, flags, fd, offset), size, flags, fd, offset);
}
#endif

WRAP(void*, mremap, void* old, size_t old_size, size_t size, int flags, void* fixed) {
  void* const address = __real_mremap(old, old_size, size, flags, fixed);
  if (address == MAP_FAILED || !in_shared_memory(old)) return address;
  unmapped(old);
  const unsigned char* const start = mapped(address, size);
  for (Segment& segment : segments)
    if (segment.start == old) segment.start = start;
  return address;
}

WRAP(int, munmap, void* address, size_t size) {
  const int result = __real_munmap(address, size);
  if (result == 0) unmapped(address);
  return result;
}

WRAP(void*, shmat, int id, const void* hint, int flags) {
  void* const address = __real_shmat(id, hint, flags);
  const KeepErrno keep;
  shmid_ds status;
  if (address == reinterpret_cast<void*>(-1) || shmctl(id, IPC_STAT, &status) != 0) return address;
  const unsigned char* const start = mapped(address, status.shm_segsz);
  if (Segment* segment = new_segment()) {
    segment->fd = -1;
    segment->start = start;
    segment->copied = status.shm_segsz < sizeof segment->copy ? status.shm_segsz : 0;
    remember(*segment);
  }
  return address;
}

WRAP(int, shmdt, const void* address) {
  unmapped(address);
  return __real_shmdt(address);
}

}  // namespace shim
