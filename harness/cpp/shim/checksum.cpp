// zlib's CRC-32, by which the board is reported at each lock and unlock.
#include <array>

#include "shim.h"

namespace shim {

// The compiler works this out, so that it costs nothing when a player starts.
constexpr auto crc_table = [] {
  std::array<std::array<uint32_t, 256>, 8> table = {};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    table[0][byte] = crc;
  }
  for (int slice = 1; slice < 8; ++slice)
    for (int byte = 0; byte < 256; ++byte) {
      const uint32_t crc = table[slice - 1][byte];
      table[slice][byte] = crc >> 8 ^ table[0][crc & 255];
    }
  return table;
}();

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
    for (int at = 0; at < 8; ++at) digits[at] = "0123456789abcdef"[~crc >> (28 - 4 * at) & 15];
  }

  static Checksum of_board() {
    size_t size;
    const unsigned char* board = goldchase_kit::live_board(&size);
    return Checksum(board, size);
  }
};

}  // namespace shim
