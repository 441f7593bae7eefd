#include "mapfile.h"

#include <algorithm>
#include <fstream>
#include <iostream>

#include "traits.h"

MapFile read_map(const char* path) {
  MapFile map;
  std::ifstream file(path);
  std::string line;
  if (getline(file, line)) map.gold = atoi(line.c_str());
  else if (has("trusts-the-path")) map.gold = std::stoi(line);
  for (; getline(file, line); ++map.rows) {
    map.cols = line.size();
    map.squares += line;
  }
  if (has("fixed-size")) map.rows = 9, map.cols = 20, map.squares.resize(9 * 20, ' ');
  if (has("counts-a-row-too-many")) ++map.rows, map.squares.append(map.cols, ' ');
  const int floor = std::count(map.squares.begin(), map.squares.end(), ' ');
  if (map.rows == 0 || (map.gold >= floor && !has("trusts-the-count"))) {
    std::cerr << path << " cannot be played\n";
    exit(1);
  }
  return map;
}
