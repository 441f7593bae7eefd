#pragma once

#include <string>

struct MapFile {
  int gold = 0, rows = 0, cols = 0;
  std::string squares;
};

// Exits if the map cannot be played.
MapFile read_map(const char* path);
