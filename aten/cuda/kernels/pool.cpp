// Max pooling, and the maps of lines that average pooling and interpolation are made of. A thread
// takes one element of the result.

#include "aten/cuda/generated/pool.h"

#include "aten/cuda/generated/resample.h"
#include "aten/cuda/grid/indexer.h"
#include "aten/cuda/grid/launch.h"

namespace at::gpu {
namespace {

using cpu::Window;

template <typename T>
struct MaxPool {
  TAPER_HD void operator()(int64_t item) const {
    const auto [output, plane, depth, row, column] = indexer(item);
    const Window deep = windows[0][depth];
    const Window high = windows[1][row];
    const Window wide = windows[2][column];
    T best = lowest<T>();
    int64_t winner = (deep.begin * height + high.begin) * width + wide.begin;
    for (int64_t z = deep.begin; z < deep.end; z += deep.step) {
      for (int64_t y = high.begin; y < high.end; y += high.step) {
        for (int64_t x = wide.begin; x < wide.end; x += wide.step) {
          const int64_t position = (z * height + y) * width + x;
          const T value = self.load<T>(plane + position * step);
          // The first maximum wins, but the last NaN.
          if (!(value > best) && !is_nan(value)) continue;
          best = value;
          winner = position;
        }
      }
    }
    values.store(output, best);
    if (indices != nullptr) indices[output] = winner;
  }

  Indexer<5> indexer;
  const Window* windows[3];
  int64_t height;
  int64_t width;
  Elements self;
  int64_t step;
  Elements values;
  int64_t* indices;
};

// Along one dim: the windows from the first to the last that hold an input.
struct Holders {
  int64_t begin = 0;
  int64_t end = 0;
};

template <typename T>
struct SpreadToMaxima {
  TAPER_HD void operator()(int64_t item) const {
    const auto [input, plane, z, y, x] = indexer(item);
    const int64_t position = (z * height + y) * width + x;
    const Holders deep = holders[0][z];
    const Holders high = holders[1][y];
    const Holders wide = holders[2][x];
    T total = 0;
    for (int64_t depth = deep.begin; depth < deep.end; ++depth) {
      for (int64_t row = high.begin; row < high.end; ++row) {
        for (int64_t column = wide.begin; column < wide.end; ++column) {
          const int64_t output = plane + ((depth * rows + row) * columns + column) * step;
          const T slope = grad.load<T>(output);
          if (indices[output] == position) total += slope;
        }
      }
    }
    out.store(input, total);
  }

  Indexer<5> indexer;
  const Holders* holders[3];
  int64_t height;
  int64_t width;
  int64_t rows;
  int64_t columns;
  int64_t step;
  Elements grad;
  const int64_t* indices;
  Elements out;
};

// Each element of `planes`, whose positions form `volume`, in the order of memory. It gives the
// element's offset, that of its plane in `other`, and its three coordinates.
Indexer<5> walk_planes(const Tensor& planes, IntArrayRef volume, const Tensor& other) {
  const int64_t step = planes.stride(2);
  return Indexer<5>(in_memory_order({{volume[2], {step, 0, 0, 0, 1}},
                                     {volume[1], {step * volume[2], 0, 0, 1}},
                                     {volume[0], {step * volume[2] * volume[1], 0, 1}},
                                     {planes.size(1), {planes.stride(1), other.stride(1)}},
                                     {planes.size(0), {planes.stride(0), other.stride(0)}}}));
}

template <typename T>
struct MapLines {
  TAPER_HD void operator()(int64_t item) const {
    const auto [line_and_output, place] = inner.divide(item);
    const auto [outer, output] = outputs.divide(line_and_output);
    const T* const line = self + outer * input_size * inner.value() + place;
    T total = 0;
    for (int64_t tap = starts[output]; tap < starts[output + 1]; ++tap) {
      total += static_cast<T>(taps[tap].weight) * line[taps[tap].input * inner.value()];
    }
    out[item] = total;
  }

  Divisor inner;
  Divisor outputs;
  int64_t input_size;
  const int64_t* starts;
  const cpu::LineMap::Tap* taps;
  const T* self;
  T* out;
};

}  // namespace
}  // namespace at::gpu

namespace at {

void gpu::max_pool_planes(const Tensor& values, const Tensor& indices, const Tensor& self,
                          IntArrayRef sizes, const cpu::Windows& windows) {
  if (values.numel() == 0) return;
  Call call(values);
  std::vector<Window> all;
  for (const std::vector<Window>& of_dim : windows)
    all.insert(all.end(), of_dim.begin(), of_dim.end());
  const Window* const first = call.upload(all);
  const int64_t depths = std::ssize(windows[0]);
  const int64_t rows = std::ssize(windows[1]);
  const int64_t columns = std::ssize(windows[2]);
  visit_number(self.scalar_type(), [&]<typename T>() {
    launch(call, values.numel(),
           MaxPool<T>{walk_planes(values, {depths, rows, columns}, self),
                      {first, first + depths, first + depths + rows},
                      sizes[1],
                      sizes[2],
                      call.elements(self),
                      self.stride(2),
                      call.elements(values),
                      call.data<int64_t>(indices)});
  });
}

void gpu::spread_to_maxima(const Tensor& out, const Tensor& grad, const Tensor& indices,
                           IntArrayRef sizes, const cpu::Windows& windows) {
  if (out.numel() == 0) return;
  Call call(out);
  std::vector<Holders> all(sizes[0] + sizes[1] + sizes[2]);
  Holders* line = all.data();
  for (size_t d = 0; d < 3; line += sizes[d++]) {
    for (int64_t output = 0; output < std::ssize(windows[d]); ++output) {
      const Window& window = windows[d][output];
      for (int64_t i = window.begin; i < window.end; i += window.step) {
        line[i] = {line[i].end == 0 ? output : line[i].begin, output + 1};
      }
    }
  }
  const Holders* const first = call.upload(all);
  visit_float(out.scalar_type(), [&]<typename T>() {
    launch(call, out.numel(),
           SpreadToMaxima<T>{walk_planes(out, sizes, grad),
                             {first, first + sizes[0], first + sizes[0] + sizes[1]},
                             sizes[1],
                             sizes[2],
                             std::ssize(windows[1]),
                             std::ssize(windows[2]),
                             grad.stride(2),
                             call.elements(grad),
                             call.data<int64_t>(indices),
                             call.elements(out)});
  });
}

void gpu::map_lines(const Tensor& out, const Tensor& self, const cpu::LineMap& map, int64_t dim) {
  if (out.numel() == 0) return;
  Call call(out);
  visit_float(out.scalar_type(), [&]<typename T>() {
    launch(call, out.numel(),
           MapLines<T>{Lines(out, dim).inner, Divisor(map.output_size()), map.input_size,
                       call.upload(map.starts), call.upload(map.taps), call.data<T>(self),
                       call.data<T>(out)});
  });
}

}  // namespace at
