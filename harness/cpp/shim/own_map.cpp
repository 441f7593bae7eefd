// Finds the board in a Map that the student has added to. The build compiles this after their own
// Map.h, with access control off.
#include <stddef.h>

const unsigned char* board_behind(const Screen* screen) {
  const Map* map = (const Map*)((const char*)screen - offsetof(Map, theMap));
  return (const unsigned char*)map->mapmem;
}
