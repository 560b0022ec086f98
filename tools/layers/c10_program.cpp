// A program that needs only //c10.
#include <ATen/core/ivalue.h>
#include <c10/util/Exception.h>

int main() {
  const c10::IValue pair = c10::ivalue::Tuple::create({c10::IValue(2), c10::IValue("two")});
  TORCH_CHECK(pair.toTuple()->elements()[0].toInt() == 2);
  TORCH_WARN("a warning needs no other layer");
}
