#include <cstdlib>

const char* home = std::getenv("HOME");
