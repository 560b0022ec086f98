// Making lists of row-major positions, from masks and repeat counts, and turning them into
// coordinates or offsets.

#include <algorithm>
#include <cstring>
#include <numeric>

#include "aten/generated/index_kernels.h"
#include "aten/parallel/parallel.h"

namespace at {
namespace {

constexpr int64_t kDivisionGrain = 8192;

// Sets the low bit of each nonzero byte, and clears all others.
uint64_t nonzero_bytes(const uint8_t* bytes) {
  constexpr uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return ((((word & kLowBits) + kLowBits) | word) & ~kLowBits) >> 7;
}

int64_t count_nonzero_bytes(const uint8_t* bytes, int64_t size) {
  // The product has the sum of all bytes in its top one.
  constexpr uint64_t kOnes = 0x0101010101010101;
  uint64_t count = 0;
  int64_t i = 0;
  for (; i + 8 <= size; i += 8) count += nonzero_bytes(bytes + i) * kOnes >> 56;
  for (; i < size; ++i) count += bytes[i] != 0 ? 1 : 0;
  return static_cast<int64_t>(count);
}

int64_t part_start(int64_t size, int64_t part, int64_t parts) {
  return size / parts * part + std::min(part, size % parts);
}

}  // namespace

int64_t cpu::count_true(const Array& ends, const Array& mask) {
  auto* const counts = ends.as<int64_t>();
  parallel_for(0, ends.numel, 1, [&](int64_t first, int64_t last) {
    for (int64_t part = first; part < last; ++part) {
      const int64_t begin = part_start(mask.numel, part, ends.numel);
      const int64_t end = part_start(mask.numel, part + 1, ends.numel);
      counts[part] = count_nonzero_bytes(mask.as<uint8_t>() + begin, end - begin);
    }
  });
  std::partial_sum(counts, counts + ends.numel, counts);
  return counts[ends.numel - 1];
}

void cpu::list_true(const Array& out, const Array& mask, const Array& ends) {
  const auto* const bytes = mask.as<uint8_t>();
  auto* const positions = out.as<int64_t>();
  parallel_for(0, ends.numel, 1, [&](int64_t first, int64_t last) {
    int64_t found = first > 0 ? ends.as<int64_t>()[first - 1] : 0;
    const int64_t wanted = ends.as<int64_t>()[last - 1];
    int64_t i = part_start(mask.numel, first, ends.numel);
    // Each step writes without a branch, and keeps the position only if the byte is set.
    const auto step = [&] {
      positions[found] = i;
      found += bytes[i++] != 0 ? 1 : 0;
    };
    while (found + 8 <= wanted) {
      if (nonzero_bytes(bytes + i) == 0) {
        i += 8;
      } else {
#pragma GCC unroll 8
        for (int k = 0; k < 8; ++k) step();
      }
    }
    while (found < wanted) step();
  });
}

void cpu::unravel_positions(const Array& out, const Array& positions, IntArrayRef sizes) {
  if (out.numel == 0) return;
  const int64_t count = positions.numel;
  const int64_t last = std::ssize(sizes) - 1;
  const int64_t line_size = sizes[last];
  auto* const coordinates = out.as<int64_t>();
  parallel_for(0, count, kDivisionGrain, [&](int64_t begin, int64_t end) {
    // The positions ascend, so only the first of each line needs divisions.
    DimVector line(last);
    int64_t line_start = -line_size;
    for (int64_t i = begin; i < end; ++i) {
      const int64_t position = positions.as<int64_t>()[i];
      if (position >= line_start + line_size) {
        int64_t rest = position / line_size;
        line_start = rest * line_size;
        for (int64_t d = last; d-- > 0; rest /= sizes[d]) line[d] = rest % sizes[d];
      }
      for (int64_t d = 0; d < last; ++d) coordinates[d * count + i] = line[d];
      coordinates[last * count + i] = position - line_start;
    }
  });
}

void cpu::offsets_of_positions(const Array& out, const Array& positions, IntArrayRef sizes,
                               IntArrayRef strides) {
  parallel_for(0, out.numel, kDivisionGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      int64_t rest = positions.as<int64_t>()[i];
      int64_t offset = 0;
      for (size_t d = sizes.size(); d-- > 1; rest /= sizes[d]) {
        offset += rest % sizes[d] * strides[d];
      }
      out.as<int64_t>()[i] = offset + rest * strides[0];
    }
  });
}

int64_t cpu::total_repeats(const Array& repeats) {
  int64_t total = 0;
  for (int64_t i = 0; i < repeats.numel; ++i) {
    const int64_t count = repeats.as<int64_t>()[i];
    TORCH_CHECK(count >= 0, "repeat_interleave: repeats can not be negative, got ", count);
    TORCH_CHECK(!__builtin_add_overflow(total, count, &total),
                "repeat_interleave: the sum of the repeats overflows at ", count);
  }
  return total;
}

void cpu::repeat_positions(const Array& out, const Array& repeats) {
  auto* next = out.as<int64_t>();
  for (int64_t i = 0; i < repeats.numel; ++i) next = std::fill_n(next, repeats.as<int64_t>()[i], i);
}

}  // namespace at
