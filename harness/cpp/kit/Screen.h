// A TestMap has no screen, but games lean on what the course's Screen.h includes.
#ifndef GOLDCHASE_KIT_SCREEN_H
#define GOLDCHASE_KIT_SCREEN_H

#if __has_include(<panel.h>)
#include <ncurses.h>
#include <panel.h>
#else
#include <stdio.h>
#define ERR (-1)
#define KEY_DOWN 0402
#define KEY_UP 0403
#define KEY_LEFT 0404
#define KEY_RIGHT 0405
#endif

#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <goldchase.h>  // the game's own comes first on the include path

#endif
