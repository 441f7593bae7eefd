// The game's screen and keyboard. Do not change this file or Map.cpp: the grader replaces both.
// A signal handler or a second thread may call drawMap and postNotice.
#ifndef MAP_H
#define MAP_H

#include "Screen.h"

class Map {
 public:
  // Takes over the terminal and draws the board: rows * cols bytes, row by row, with the bits in
  // goldchase.h. The Map keeps the pointer, so each drawMap shows what is there at that moment.
  Map(const unsigned char* board, int rows, int cols);
  Map(const char* board, int rows, int cols);
  Map(const Map& other);
  Map& operator=(const Map& other) = default;
  ~Map();

  void drawMap();

  // Shows the text, and waits until the player presses the space bar.
  void postNotice(const char* text);

  // Waits for a key. Returns ERR if a signal handler ran meanwhile, and 'Q' if the terminal is gone.
  int getKey();

  // Asks for one of the players whose bits are in the mask, and returns that player's bit.
  // Returns 0 if the mask has no player, and -1 if the player presses Esc.
  unsigned int getPlayer(unsigned int mask);

  // Asks for a line of text. Returns an empty one if the player presses Esc.
  std::string getMessage();

 private:
  const unsigned char* board_;
  int rows_, cols_;
};

#endif
