// Bitwise and logical operators. Bits do not care where an element ends, so one loop over bytes
// serves every dtype, and a logical operator is a bitwise one on operands converted to bool.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/logic/bits.cpp"
#include "hwy/foreach_target.h"  // Must come first.

#include "aten/cpu/loop/map-inl.h"
#include "aten/generated/logic_simd.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {

using ByteLoop = mapping::VectorLoop<uint8_t, /*kReturnsMask=*/false>;

mapping::Run<uint8_t> bytes(const void* run) { return {static_cast<const uint8_t*>(run)}; }

void run_in_output_dtype(ArrayRef<const Array*> operands, InnerLoop inner_loop) {
  const Array& out = *operands[0];
  const int64_t grain = static_cast<int64_t>(Cost::kCheap) * 4 / out.itemsize();
  run_elementwise(operands, {out.dtype, out.dtype}, grain, inner_loop);
}

template <typename Function>
void map_bytes(const Array& out, Function function, const Array& self, const Array& other) {
  run_in_output_dtype({&out, &self, &other}, [&](void* const* runs, int64_t count) HWY_ATTR {
    ByteLoop::run(runs[0], count * out.itemsize(), function, bytes(runs[1]), bytes(runs[2]));
  });
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE

namespace at::cpu {

void HWY_NAMESPACE::bitwise_and(const Array& out, const Array& self, const Array& other) {
  map_bytes(out, [](auto, auto x, auto y) HWY_ATTR { return hn::And(x, y); }, self, other);
}

void HWY_NAMESPACE::bitwise_or(const Array& out, const Array& self, const Array& other) {
  map_bytes(out, [](auto, auto x, auto y) HWY_ATTR { return hn::Or(x, y); }, self, other);
}

void HWY_NAMESPACE::bitwise_xor(const Array& out, const Array& self, const Array& other) {
  map_bytes(out, [](auto, auto x, auto y) HWY_ATTR { return hn::Xor(x, y); }, self, other);
}

void HWY_NAMESPACE::bitwise_not(const Array& out, const Array& self) {
  const mapping::Constant<uint8_t> flipped{out.dtype == kBool ? uint8_t{1} : uint8_t{0xff}};
  const auto flip = [](auto, auto x, auto bits) HWY_ATTR { return hn::Xor(x, bits); };
  run_in_output_dtype({&out, &self}, [&](void* const* runs, int64_t count) HWY_ATTR {
    ByteLoop::run(runs[0], count * out.itemsize(), flip, bytes(runs[1]), flipped);
  });
}

}  // namespace at::cpu
HWY_AFTER_NAMESPACE();
