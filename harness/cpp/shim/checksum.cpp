// zlib's CRC-32, by which the board is reported at each lock and unlock.
#include <stdio.h>

#include "shim.h"

namespace shim {

static uint32_t crc_table[8][256];

static void start_checksums() {
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    crc_table[0][byte] = crc;
  }
  for (int slice = 1; slice < 8; ++slice)
    for (int byte = 0; byte < 256; ++byte) {
      const uint32_t crc = crc_table[slice - 1][byte];
      crc_table[slice][byte] = crc >> 8 ^ crc_table[0][crc & 255];
    }
}

// In hex, or "-" of nothing. It takes eight bytes at a time: a board may hold a million.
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

  static Checksum of_board() {
    size_t size;
    const unsigned char* board = goldchase_kit::live_board(&size);
    return Checksum(board, size);
  }
};

}  // namespace shim
