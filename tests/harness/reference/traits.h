// The reference game is correct. Words in the environment variable TRAITS give it faults, or habits
// that the classic rules allow, so that one build serves every test.
#pragma once

bool has(const char* trait);

// Whether there is the trait "TRAIT-PLAYER", such as "player-leaks-3".
bool has(const char* trait, int player);

// Does whatever the trait "WHEN:WHAT" asks for at this moment, such as "key:hang".
void misbehave(const char* when);

// Starts a daemon as the course's last stage does, and returns its pid. It exits on SIGHUP.
int start_daemon();

// The keys of a game that moves on a, s, w and d, and not on h, j, k and l.
int from_wasd(int key);
