// Gold Chase. So far this shows a map and waits for Q; the handout says what it must do.
//
//   ./game mymap.txt    starts a game
//   ./game              joins it, from another terminal
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "Map.h"
#include "goldchase.h"

struct MapFile {
  int gold = 0;  // how many pieces to hide; one of them is real
  int rows = 0, cols = 0;
  std::vector<unsigned char> squares;  // row by row
};

MapFile read_map(const char* path) {
  MapFile map;
  std::ifstream file(path);
  std::string line;
  if (getline(file, line)) map.gold = atoi(line.c_str());
  while (getline(file, line)) {
    ++map.rows;
    map.cols = line.size();
    for (char square : line) map.squares.push_back(square == '*' ? G_WALL : 0);
  }
  return map;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    // TODO: Join the game that is running.
    std::cerr << "Joining is not written yet. Start a game with: " << argv[0] << " mymap.txt\n";
    return 1;
  }
  const MapFile map = read_map(argv[1]);
  if (map.cols == 0 || map.squares.size() != size_t(map.rows) * map.cols) {
    std::cerr << argv[1] << " is missing, or its rows differ in length.\n";
    return 1;
  }

  // TODO: Make a semaphore (sem_open), and keep the board in shared memory (shm_open, mmap).
  // TODO: Hide the gold, and put this player on the board.
  Map view(map.squares.data(), map.rows, map.cols);

  for (int key = view.getKey(); key != 'Q'; key = view.getKey()) {
    // TODO: Move on h, j, k and l.
  }

  // TODO: Leave the board, and remove what the game made if nobody else is playing.
}
