// The course's Screen, without curses. A Map that the student has added to runs on top of it.
#include "../kit/Screen.h"
#include "shim.h"

// From own_map.cpp, which is linked only with such a Map.
[[gnu::weak]] const unsigned char* board_behind(const Screen* screen);

namespace shim {

// The Screen that is being made. Its Map has the board by the time that it first draws.
static const Screen* new_screen;
static int new_rows, new_cols;

}  // namespace shim

Screen::Screen(int rows, int cols) {
  shim::new_screen = this;
  shim::new_rows = rows;
  shim::new_cols = cols;
}

Screen::~Screen() {}

void Screen::panelRefresh() {
  if (this != shim::new_screen || !board_behind) return goldchase_kit::draw();
  shim::new_screen = nullptr;
  goldchase_kit::show_board(board_behind(this), shim::new_rows, shim::new_cols);
}

void Screen::plot(int, int, chtype, unsigned int) {}
void Screen::notice(const char* text) { goldchase_kit::post_notice(text); }
std::string Screen::getText() { return goldchase_kit::read_message(); }
int Screen::getKey() { return goldchase_kit::read_key(); }

int Screen::getOrdinal(const char*, const std::vector<int>& choices) {
  unsigned mask = 0;
  for (const int choice : choices) mask |= 1u << (choice - 1);
  return goldchase_kit::read_player(mask);
}
