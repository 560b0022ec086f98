#include "aten/ops/support/checks.h"

namespace at {

std::ostream& print(std::ostream& /*stream*/, const Tensor& /*tensor*/, int64_t /*linesize*/) {
  ops::fail_missing("print");
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  return print(stream, tensor, 80);
}

}  // namespace at
