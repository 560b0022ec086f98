#include <string>

std::string& name() {
  static std::string value;
  return value;
}
