#include "aten/generator.h"

#include "aten/tensor.h"

namespace at {

Tensor Generator::get_state() const { return impl().get_state(); }

GeneratorImpl& Generator::impl() const {
  TORCH_CHECK(defined(), "Generator with undefined implementation is not allowed");
  return *impl_;
}

}  // namespace at
