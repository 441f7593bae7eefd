// What a game gets by including Map.h. Do not change this file: the grader replaces it.
#ifndef SCREEN_H
#define SCREEN_H

#include <ncurses.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "goldchase.h"

#endif
