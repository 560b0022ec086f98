// Moving slices out of and into a table, and combining them with it, for every dtype.

#include <cstring>
#include <type_traits>

#include "aten/cpu/index/slice_loops.h"
#include "aten/cpu/loop/transfer.h"
#include "aten/generated/index_kernels.h"

namespace at::cpu {
namespace {

enum class Towards : bool { kValues, kTable };

template <Towards kTowards>
C10_ALWAYS_INLINE void move_bytes(char* table, char* values, int64_t count) {
  if constexpr (kTowards == Towards::kTable) {
    std::memcpy(table, values, count);
  } else {
    std::memcpy(values, table, count);
  }
}

// Two moves of a fixed size, which may overlap, cover a run of up to twice that size.
template <Towards kTowards, int64_t kPiece = 2>
void move_runs(const SliceBlock& block, int64_t bytes) {
  constexpr int64_t kLargestPiece = 64;
  if constexpr (kPiece > kLargestPiece) {
    for_each_run(block,
                 [=](char* table, char* values) { move_bytes<kTowards>(table, values, bytes); });
  } else if (bytes > 2 * kPiece) {
    move_runs<kTowards, 2 * kPiece>(block, bytes);
  } else {
    for_each_run(block, [last = bytes - kPiece](char* table, char* values) {
      move_bytes<kTowards>(table, values, kPiece);
      move_bytes<kTowards>(table + last, values + last, kPiece);
    });
  }
}

template <Towards kTowards, typename Bits>
void move_elements(const SliceBlock& block) {
  const auto move = [](Bits& element, Bits& value) {
    kTowards == Towards::kTable ? element = value : value = element;
  };
  if (block.run.size == 1) return for_each_pick<Bits>(block, move);
  for_each_element<Bits>(block, move);
}

template <Towards kTowards>
void move_block(const SliceBlock& block, int64_t itemsize) {
  constexpr int64_t kLongRun = 32;
  const Axis& run = block.run;
  if (run.size > 1 && has_dense_runs(run, itemsize)) {
    return move_runs<kTowards>(block, run.size * itemsize);
  }
  if (kTowards == Towards::kTable && run.size >= kLongRun && run.rows == 0 && run.values == 0 &&
      run.table == itemsize) {
    return for_each_run(block, [&](char* table, const char* value) {
      repeat_element(table, value, itemsize, run.size);
    });
  }
  switch (itemsize) {
    case 1:
      return move_elements<kTowards, uint8_t>(block);
    case 2:
      return move_elements<kTowards, uint16_t>(block);
    case 4:
      return move_elements<kTowards, uint32_t>(block);
    default:
      return move_elements<kTowards, uint64_t>(block);
  }
}

template <Combine kHow, typename T>
T combined(T element, T value) {
  // Unsigned arithmetic wraps where signed would be undefined.
  using Number = std::conditional_t<std::is_integral_v<T>, uint64_t,
                                    std::conditional_t<std::is_same_v<T, double>, double, float>>;
  const auto a = c10::detail::convert_element<Number>(element);
  const auto b = c10::detail::convert_element<Number>(value);
  if constexpr (kHow == Combine::kAdd) {
    return static_cast<T>(a + b);
  } else if constexpr (kHow == Combine::kMultiply) {
    return static_cast<T>(a * b);
  } else if constexpr (std::is_integral_v<T>) {
    return kHow == Combine::kMax ? std::max(element, value) : std::min(element, value);
  } else {
    return __builtin_isnan(b) || (kHow == Combine::kMax ? b > a : b < a) ? value : element;
  }
}

template <Combine kHow, typename T>
void combine_block(const SliceBlock& block) {
  for_each_element<T>(block, [](T& element, T value) { element = combined<kHow>(element, value); });
}

using BlockLoop = void (*)(const SliceBlock&);

BlockLoop combining_loop(Combine how, ScalarType dtype) {
  return c10::detail::visit_type(dtype, [&]<typename T>() -> BlockLoop {
    if (how == Combine::kAdd) return combine_block<Combine::kAdd, T>;
    if (how == Combine::kMultiply) return combine_block<Combine::kMultiply, T>;
    return how == Combine::kMax ? combine_block<Combine::kMax, T> : combine_block<Combine::kMin, T>;
  });
}

}  // namespace
}  // namespace at::cpu

namespace at {

void cpu::gather_slices(const Array& out, const Array& table, int64_t dim, const Array& rows) {
  if (out.numel == 0) return;
  SlicePlan(table, dim, rows, out).read([&](const SliceBlock& block) {
    move_block<Towards::kValues>(block, out.itemsize());
  });
}

void cpu::combine_slices(const Array& table, int64_t dim, const Array& rows, const Array& values,
                         Combine how) {
  if (values.numel == 0) return;
  const SlicePlan plan(table, dim, rows, values);
  if (how != Combine::kAssign) return plan.write(Clear::kNo, combining_loop(how, table.dtype));
  plan.write(Clear::kNo, [&](const SliceBlock& block) {
    move_block<Towards::kTable>(block, table.itemsize());
  });
}

}  // namespace at
