// A TestMap has no screen, but games lean on what the course's Screen.h includes.
#ifndef GOLDCHASE_KIT_SCREEN_H
#define GOLDCHASE_KIT_SCREEN_H

#if __has_include(<panel.h>)
#include <ncurses.h>
#include <panel.h>
#else
#include "no_curses/ncurses.h"
#endif

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <goldchase.h>  // the game's own comes first on the include path

// What the course's Map draws on. The shim defines it, for a game that has added to its Map.
class Screen {
 public:
  Screen(int rows, int cols);
  ~Screen();
  void panelRefresh();
  void plot(int row, int col, chtype symbol, unsigned int attributes = A_NORMAL);
  void notice(const char* text);
  std::string getText();
  int getOrdinal(const char* title, const std::vector<int>& choices);
  int getKey();
};

#endif
