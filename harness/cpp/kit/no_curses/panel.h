#include "ncurses.h"
