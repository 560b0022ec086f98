// Random samples. A thread turns one block of Philox into a pack.

#include "aten/cuda/generated/random.h"

#include <numbers>

#include "aten/cuda/generator.h"
#include "aten/cuda/grid/map.h"
#include "aten/cuda/grid/philox.h"
#include "aten/cuda/libraries/sort_pairs.h"
#include "aten/functions.h"
#include "aten/generated/random_ops.h"

namespace at::gpu {
namespace {

Philox next_philox(GeneratorImpl& generator) {
  auto& own = static_cast<CUDAGeneratorImpl&>(generator);
  return {own.current_seed(), own.next_offset()};
}

// Calls draw(bits, lane, place) for each element.
template <typename T, typename Draw>
struct DrawPacks {
  TAPER_HD void operator()(int64_t item) const {
    const RandomBits bits = philox(item);
    const int64_t first = item * kLanes<T>;
    Pack<T> samples;
    TAPER_UNROLL
    for (int lane = 0; lane < kLanes<T>; ++lane)
      samples.lanes[lane] = draw(bits, lane, smaller(first + lane, count - 1));
    out.store(first, static_cast<int>(smaller(count - first, kLanes<T>)), samples);
  }

  Philox philox;
  Draw draw;
  Operand<T> out;
  int64_t count;
};

// `out` is dense.
template <typename T, typename Draw>
void fill(const Tensor& out, GeneratorImpl& generator, const Draw& draw) {
  const int64_t count = out.numel();
  launch(Call(out), divide_up(count, kLanes<T>),
         DrawPacks<T, Draw>{next_philox(generator), draw, operand_of<T>(out, {{count, {1}}}, 0),
                            count});
}

template <typename T>
struct Uniform {
  // A sample that rounds to the excluded end starts again.
  TAPER_HD T operator()(const RandomBits& bits, int lane, int64_t /*place*/) const {
    const T sample = from + bits.unit<T>(lane) * (to - from);
    return rounded(sample) >= rounded(to) ? from : sample;
  }

  TAPER_HD T rounded(T x) const {
    if (dtype == ScalarType::Half) return convert<T>(convert<Half>(x));
    return dtype == ScalarType::BFloat16 ? convert<T>(convert<BFloat16>(x)) : x;
  }

  T from;
  T to;
  ScalarType dtype;
};

// Box and Muller's transform, on each pair of lanes.
template <typename T>
struct Normal {
  TAPER_HD T operator()(const RandomBits& bits, int lane, int64_t /*place*/) const {
    const T radius = std::sqrt(-2 * std::log1p(-bits.unit<T>(lane & ~1)));
    const T angle = T(2 * std::numbers::pi) * bits.unit<T>(lane | 1);
    return mean + deviation * radius * (lane % 2 == 0 ? std::cos(angle) : std::sin(angle));
  }

  T mean;
  T deviation;
};

struct Exponential {
  TAPER_HD double operator()(const RandomBits& bits, int lane, int64_t /*place*/) const {
    return -std::log1p(-bits.unit<double>(lane)) / rate;
  }

  double rate;
};

struct Integers {
  TAPER_HD int64_t operator()(const RandomBits& bits, int lane, int64_t /*place*/) const {
    const uint64_t step =
        range.count == 0 ? bits.wide(lane) : high_product(bits.wide(lane), range.count);
    return static_cast<int64_t>(static_cast<uint64_t>(range.first) + step);
  }

  cpu::IntegerRange range;
};

struct Bernoulli {
  explicit Bernoulli(double p) : limit(static_cast<uint64_t>(p * 0x1p32)) {}

  TAPER_HD float operator()(const RandomBits& bits, int lane, int64_t /*place*/) const {
    return bits.words[lane] < limit ? 1 : 0;
  }

  // Out of 2^32.
  uint64_t limit;
};

template <typename T>
struct BernoulliEach {
  TAPER_HD T operator()(const RandomBits& bits, int lane, int64_t place) const {
    return bits.unit<T>(lane) < p[place] ? 1 : 0;
  }

  const T* p;
};

template <typename T>
struct DropPacks {
  TAPER_HD void operator()(int64_t item) const {
    const int64_t first = item * kLanes<T>;
    const auto lanes = static_cast<int>(smaller(count - first, kLanes<T>));
    const Pack<T> raw = self.fetch(first, lanes);
    // The draws are those of draw_bernoulli, whatever T is.
    const RandomBits bits = philox(item * kLanes<T> / kLanes<float>);
    const auto first_word = static_cast<int>(first % kLanes<float>);
    Pack<T> values = self.unpack(raw, lanes);
    Pack<T> marks;
    TAPER_UNROLL
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      marks.lanes[lane] = keeps(bits, first_word + lane, first + lane);
      values.lanes[lane] *= marks.lanes[lane] * factor;
    }
    out.store(first, lanes, values);
    kept.store(first, lanes, marks);
  }

  Philox philox;
  Bernoulli keeps;
  T factor;
  Operand<T> out;
  Operand<T> kept;
  Operand<T> self;
  int64_t count;
};

// Ties are so rare among 64-bit keys that their order does not show.
struct RandomKeys {
  TAPER_HD void operator()(int64_t i) const {
    pairs.keys[i] = philox(i).wide(0);
    pairs.values[i] = i;
  }

  Philox philox;
  Pairs<uint64_t> pairs;
};

}  // namespace
}  // namespace at::gpu

namespace at {

void gpu::draw_uniform(const Tensor& out, GeneratorImpl& stream, double from, double to) {
  visit_float(out.scalar_type(), [&]<typename T>() {
    fill<T>(out, stream, Uniform<T>{static_cast<T>(from), static_cast<T>(to), out.scalar_type()});
  });
}

void gpu::draw_normal(const Tensor& out, GeneratorImpl& stream, double mean, double std,
                      bool /*in_blocks*/) {
  visit_float(out.scalar_type(), [&]<typename T>() {
    fill<T>(out, stream, Normal<T>{static_cast<T>(mean), static_cast<T>(std)});
  });
}

void gpu::draw_exponential(const Tensor& out, GeneratorImpl& stream, double rate) {
  fill<double>(out, stream, Exponential{rate});
}

void gpu::draw_integers(const Tensor& out, GeneratorImpl& stream, cpu::IntegerRange range) {
  fill<int64_t>(out, stream, Integers{range});
}

void gpu::draw_bernoulli(const Tensor& out, GeneratorImpl& stream, double p) {
  fill<float>(out, stream, Bernoulli(p));
}

void gpu::draw_bernoulli_each(const Tensor& out, GeneratorImpl& stream, const Tensor& p) {
  Call call(out);
  visit_float(p.scalar_type(),
              [&]<typename T>() { fill<T>(out, stream, BernoulliEach<T>{call.data<T>(p)}); });
}

void gpu::drop_elements(const Tensor& out, const Tensor& kept, const Tensor& self,
                        GeneratorImpl& stream, double p) {
  const int64_t count = out.numel();
  const Dims dims{{count, {1}}};
  visit_float(out.scalar_type(), [&]<typename T>() {
    launch(Call(out), divide_up(count, kLanes<T>),
           DropPacks<T>{next_philox(stream), Bernoulli(1 - p), static_cast<T>(1 / (1 - p)),
                        operand_of<T>(out, dims, 0), operand_of<T>(kept, dims, 0),
                        operand_of<T>(self, dims, 0), count});
  });
}

void gpu::scale_kept(const Tensor& out, const Tensor& self, const Tensor& kept, double factor) {
  const auto formula = [] TAPER_FORMULA<typename T>(T x, T mark, T scale) {
    return x * (mark * scale);
  };
  map_floats(out, formula, self, kept, factor);
}

void gpu::draw_permutation(const Tensor& out, GeneratorImpl& stream) {
  if (out.numel() == 0) return;
  Call call(out);
  const Pairs<uint64_t> pairs = new_pairs<uint64_t>(call, out.numel());
  launch(call, pairs.count, RandomKeys{next_philox(stream), pairs});
  C10_CUDA_CHECK(cudaMemcpyAsync(call.data<int64_t>(out), sort_pairs(call, pairs, 64).values,
                                 out.nbytes(), cudaMemcpyDeviceToDevice, call.stream()));
}

void gpu::check_category_weights(const Tensor& weights) {
  const Tensor are_valid = (weights.isfinite() & (weights >= 0)).all(1) & (weights > 0).any(1);
  // The CPU words the errors.
  if (!are_valid.all().item<bool>()) kernels::check_category_weights(weights.cpu());
}

}  // namespace at
