// The reference game is correct. Words in the environment variable TRAITS give it faults, or habits
// that the classic rules allow, so that one build serves every test.
#pragma once

bool has(const char* trait);

// Does whatever the trait "WHEN:WHAT" asks for at this moment, such as "key:hang".
void misbehave(const char* when);
