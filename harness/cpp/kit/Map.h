// A drop-in for the course's Map class that speaks the TestMap protocol on fds 3 and 4.
// It stays valid C++98, since it is compiled under whatever standard the game needs.
#ifndef GOLDCHASE_KIT_MAP_H
#define GOLDCHASE_KIT_MAP_H

#include "Screen.h"

class Map {
 public:
  Map(const unsigned char* board, int rows, int cols);
  Map(const char* board, int rows, int cols);
  void drawMap();
  void postNotice(const char* text);
  int getKey();
  unsigned int getPlayer(unsigned int mask);
  std::string getMessage();
};

typedef Map TestMap;

#endif
