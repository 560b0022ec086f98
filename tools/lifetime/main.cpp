#include "tools/lifetime/exercise.h"

int main() { exercise_taper("main"); }
