#pragma once

// Uses warnings, checks, threaded operators, autograd and modules, on this thread and on another.
// Warns "at MOMENT" through the default handler, and prints "MOMENT ok" if all went right.
void exercise_taper(const char* moment);
