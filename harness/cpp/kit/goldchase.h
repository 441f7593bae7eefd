// The bits of a square of the board.
#ifndef GOLDCHASE_KIT_BITS_H
#define GOLDCHASE_KIT_BITS_H

#define G_PLR0 0x01
#define G_PLR1 0x02
#define G_PLR2 0x04
#define G_PLR3 0x08
#define G_PLR4 0x10
#define G_ANYP (G_PLR0|G_PLR1|G_PLR2|G_PLR3|G_PLR4)
#define G_WALL 0x20
#define G_GOLD 0x40
#define G_FOOL 0x80

// The first byte of a message between two daemons.
#define G_SOCKMSG 0x40
#define G_SOCKPLR 0x80

#endif
