// What the course's headers and most games use of curses, for a machine that lacks it.
#ifndef GOLDCHASE_KIT_NO_CURSES_H
#define GOLDCHASE_KIT_NO_CURSES_H

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

struct WINDOW;
struct PANEL;
typedef unsigned chtype;

#define OK 0
#define ERR (-1)
#define TRUE 1
#define FALSE 0
#define A_NORMAL 0U
#define KEY_DOWN 0402
#define KEY_UP 0403
#define KEY_LEFT 0404
#define KEY_RIGHT 0405
#define KEY_BACKSPACE 0407

inline int endwin() { return OK; }

#endif
