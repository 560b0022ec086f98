// Softmax, its logarithm, and attention's weights. A team takes a line, whose later passes read it
// from the cache.

#include "aten/cuda/generated/softmax.h"

#include "aten/cuda/generated/attention.h"
#include "aten/cuda/grid/launch.h"
#include "aten/cuda/kernels/slices.h"

namespace at::gpu {
namespace {

template <typename T>
struct Softmax {
  TAPER_HD void operator()(const Team& team, int64_t line) const {
    const int64_t stride = lines.stride();
    const T* const x = self + lines.start(line);
    T* const y = out + lines.start(line);
    // Shift by the maximum so that exp cannot overflow. The shift cancels in the ratio.
    const T shift = team.maximum<T>(lines.length, [&](int64_t i) { return x[i * stride]; });
    const auto total = static_cast<T>(
        team.sum(lines.length, [&](int64_t i) { return std::exp(x[i * stride] - shift); }));
    const T log_total = std::log(total);
    if (picked != nullptr && team.leads()) {
      picked[line] =
          is_within(classes[line], lines.length) ? x[classes[line]] - shift - log_total : 0;
    }
    team.each(lines.length, [&](int64_t i) {
      const T shifted = x[i * stride] - shift;
      y[i * stride] = is_log ? shifted - log_total : std::exp(shifted) / total;
    });
  }

  Lines lines;
  bool is_log;
  const T* self;
  T* out;
  const int64_t* classes;
  T* picked;
};

template <typename T>
struct SoftmaxGradient {
  TAPER_HD void operator()(const Team& team, int64_t line) const {
    const int64_t start = lines.start(line);
    const auto total = static_cast<T>(team.sum(lines.length, [&](int64_t i) {
      const int64_t at = start + i * lines.stride();
      return is_log ? grad[at] : grad[at] * result[at];
    }));
    team.each(lines.length, [&](int64_t i) {
      const int64_t at = start + i * lines.stride();
      out[at] = is_log ? grad[at] - std::exp(result[at]) * total : result[at] * (grad[at] - total);
    });
  }

  Lines lines;
  bool is_log;
  const T* grad;
  const T* result;
  T* out;
};

template <typename T>
struct WeighScores {
  TAPER_HD void operator()(const Team& team, int64_t line) const {
    const T* const x = scores + line * lines.length;
    T* const y = out + line * lines.length;
    const T* const added = mask != nullptr ? mask + mask_starts(line)[0] : nullptr;
    const int64_t seen =
        is_causal ? smaller(queries.divide(line).remainder + 1, lines.length) : lines.length;
    const auto score = [&](int64_t i) {
      return added != nullptr ? x[i] + added[i * mask_step] : x[i];
    };
    const T shift = team.maximum<T>(seen, score);
    const auto term = [&](int64_t i) { return std::exp(score(i) - shift); };
    const T scale = 1 / static_cast<T>(team.sum(seen, term));
    team.each(lines.length, [&](int64_t i) {
      y[i] = shift == lowest<T>() ? 0 : (i < seen ? term(i) : 0) * scale;
    });
  }

  Lines lines;
  const T* scores;
  T* out;
  const T* mask;
  Indexer<1> mask_starts;
  int64_t mask_step;
  bool is_causal;
  Divisor queries;
};

template <typename Body>
void launch_lines(const Call& call, const Body& body) {
  const Lines& lines = body.lines;
  launch_teams(call, lines.count, team_width(lines.count, lines.length, lines.stride() == 1), body);
}

void run_softmax(const Tensor& out, const Tensor& self, int64_t dim, bool is_log,
                 const Tensor& classes, const Tensor& picked) {
  if (out.numel() == 0) return;
  Call call(out);
  visit_float(out.scalar_type(), [&]<typename T>() {
    launch_lines(call, Softmax<T>{Lines(out, dim), is_log, call.data<T>(self), call.data<T>(out),
                                  call.data<int64_t>(classes), call.data<T>(picked)});
  });
}

}  // namespace
}  // namespace at::gpu

namespace at {

void gpu::softmax_along(const Tensor& out, const Tensor& self, int64_t dim, bool is_log) {
  run_softmax(out, self, dim, is_log, {}, {});
}

void gpu::softmax_and_pick(const Tensor& out, const Tensor& picked, const Tensor& self,
                           const Tensor& classes) {
  run_softmax(out, self, 1, /*is_log=*/false, classes, picked);
}

void gpu::weigh_scores(const Tensor& out, const Tensor& scores, const Tensor& mask,
                       bool is_causal) {
  if (out.numel() == 0) return;
  Call call(out);
  const int64_t last = out.dim() - 1;
  const uint64_t along_keys = uint64_t{1} << last;
  const Indexer<1> mask_starts(dims_of(out.sizes(), {mask}, ~along_keys));
  const int64_t mask_step = merged(dims_of(out.sizes(), {mask}, along_keys))[0].strides[0];
  visit_float(out.scalar_type(), [&]<typename T>() {
    launch_lines(call, WeighScores<T>{Lines(out, last), call.data<T>(scores), call.data<T>(out),
                                      call.data<T>(mask), mask_starts, mask_step, is_causal,
                                      Divisor(out.size(-2))});
  });
}

void gpu::softmax_gradient(const Tensor& out, const Tensor& grad, const Tensor& result, int64_t dim,
                           bool is_log) {
  if (out.numel() == 0) return;
  Call call(out);
  visit_float(out.scalar_type(), [&]<typename T>() {
    launch_lines(call, SoftmaxGradient<T>{Lines(out, dim), is_log, call.data<T>(grad),
                                          call.data<T>(result), call.data<T>(out)});
  });
}

}  // namespace at
