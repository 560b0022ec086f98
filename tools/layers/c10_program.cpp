// A program that needs only //c10.
#include <c10/core/Scalar.h>
#include <c10/util/Exception.h>

int main() {
  TORCH_CHECK(c10::Scalar(2).toDouble() == 2);
  TORCH_WARN("a warning needs no other layer");
}
