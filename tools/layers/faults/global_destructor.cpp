#include <cstdio>

[[gnu::destructor]] void say_goodbye() { std::puts("goodbye"); }
