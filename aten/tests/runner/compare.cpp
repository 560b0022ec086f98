#include "aten/tests/runner/compare.h"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "aten/tests/runner/noise.h"

namespace at::cases {
namespace {

constexpr int64_t kElementsShown = 16;

// About 2 ulp for the half types, 17 for float and 900 for double.
double unit_of(ScalarType dtype) {
  if (dtype == c10::kBFloat16) return 1.6e-2;
  if (dtype == c10::kHalf) return 2e-3;
  return dtype == c10::kFloat ? 2e-6 : 2e-13;
}

double smallest_normal(ScalarType dtype) {
  if (dtype == c10::kHalf) return 0x1p-14;
  return dtype == c10::kDouble ? 0x1p-1022 : 0x1p-126;
}

// The median, which one huge element does not move.
double typical_magnitude(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle, {}, [](double value) { return std::abs(value); });
  return std::abs(*middle);
}

class Allowance {
 public:
  Allowance(const Tolerance& tolerance, const Elements& want) {
    const ScalarType precision = coarser(want.dtype, tolerance.precision);
    unit_ = tolerance.factor * unit_of(precision);
    slack_ = tolerance.relative ? smallest_normal(precision)
                                : unit_ * std::max(1.0, typical_magnitude(want.reals()));
  }

  double at(double value) const { return unit_ * std::abs(value) + slack_; }

  bool accepts(double got, double want) const {
    if (std::isnan(got) || std::isnan(want)) return std::isnan(got) && std::isnan(want);
    if (unit_ == 0 || std::isinf(got) || std::isinf(want)) {
      return got == want && std::signbit(got) == std::signbit(want);
    }
    return std::abs(got - want) <= at(want);
  }

 private:
  double unit_;
  double slack_;
};

Sizes sample_positions(int64_t count, int64_t sample_size) {
  Sizes places(sample_size);
  for (int64_t i = 1; i < sample_size; ++i) places[i] = i * (count - 1) / (sample_size - 1);
  return places;
}

[[noreturn]] void fail_at(const std::string& kind, const std::string& detail, const Elements& got,
                          const Elements& want) {
  throw Difference{kind, absl::StrCat(detail, "\n  Taper:    ", to_text(got, kElementsShown),
                                      "\n  libtorch: ", to_text(want, kElementsShown))};
}

// `places` says where in the result each element lies.
void compare_elements(const std::string& what, const Elements& got, const Elements& want,
                      const Sizes& places, const Tolerance& tolerance) {
  if (got == want) return;
  if (!want.is_real()) {
    const Sizes ours = got.integers();
    const Sizes theirs = want.integers();
    const auto i = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
    fail_at(what + " values",
            absl::StrCat("element ", places[i], " is ", ours[i], ", not ", theirs[i]), got, want);
  }
  const Allowance allowance(tolerance, want);
  const std::vector<double> ours = got.reals();
  const std::vector<double> theirs = want.reals();
  for (size_t i = 0; i < ours.size(); ++i) {
    if (allowance.accepts(ours[i], theirs[i])) continue;
    const bool is_finite = std::isfinite(ours[i]) && std::isfinite(theirs[i]);
    fail_at(absl::StrCat(what, is_finite ? " values in " : " NaN or infinity in ",
                         c10::toString(want.dtype)),
            absl::StrFormat("element %d is %.17g, not %.17g (%.3g times the tolerance)", places[i],
                            ours[i], theirs[i],
                            std::abs(ours[i] - theirs[i]) / allowance.at(theirs[i])),
            got, want);
  }
}

uint32_t crc_of(const Elements& elements) {
  Elements wide;
  if (elements.is_real()) {
    std::vector<double> reals = elements.reals();
    std::ranges::replace_if(
        reals, [](double value) { return std::isnan(value); },
        std::numeric_limits<double>::quiet_NaN());
    wide = Elements::of(reals);
  } else {
    wide = Elements::of(elements.integers());
  }
  return crc32_z(0, reinterpret_cast<const Bytef*>(wide.bytes.data()), wide.bytes.size());
}

// The digest of aten/tests/harness/answers.py. Its weights have random signs, so the errors of the
// elements add up as squares.
void compare_weighted_sum(const std::string& what, const Elements& got, const Answer& answer,
                          const Tolerance& tolerance) {
  const Allowance allowance(tolerance, got);
  const double want = *answer.weighted_sum;
  const std::vector<double> values = got.reals();
  long double sum = 0;
  double variance = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double shifted = 1 + std::abs(values[i]) / answer.scale;
    const int64_t steps = std::bit_cast<int64_t>(shifted) - std::bit_cast<int64_t>(1.0);
    const double log =
        std::isnan(shifted) ? 2048 : std::copysign(static_cast<double>(steps) * 0x1p-52, values[i]);
    const double centred = noise_uniform(static_cast<int64_t>(i)) - 0.5;
    sum += log * (centred + std::copysign(0.5, centred));
    const double error =
        std::isfinite(shifted) ? allowance.at(values[i]) / answer.scale / shifted : 0;
    const double rounding = 1e-15 * (1 + std::abs(log));
    variance += error * error + rounding * rounding;
  }
  const double printing = (got.dtype == c10::kDouble ? 1e-15 : 1e-8) * std::abs(want);
  const double ratio =
      std::abs(static_cast<double>(sum) - want) / (3 * std::sqrt(variance) + printing);
  if (ratio <= 1) return;
  throw Difference{absl::StrCat(what, " values in ", c10::toString(got.dtype)),
                   absl::StrFormat("the digest is off by %.3g times its tolerance", ratio)};
}

const char* kind_name(Answer::Kind kind) {
  if (kind == Answer::Kind::kUndefined) return "undefined";
  return kind == Answer::Kind::kSparse ? "sparse" : "strided";
}

}  // namespace

ScalarType coarser(ScalarType a, ScalarType b) { return unit_of(b) > unit_of(a) ? b : a; }

void compare_values(const std::string& what, const Answer& got, const Answer& want,
                    const Tolerance& tolerance) {
  if (want.kind == Answer::Kind::kUnchecked) return;
  if (got.kind != want.kind) {
    throw Difference{what + " kind",
                     absl::StrCat(kind_name(got.kind), ", not ", kind_name(want.kind))};
  }
  if (want.kind == Answer::Kind::kUndefined) return;
  if (got.dtype != want.dtype) {
    throw Difference{what + " dtype",
                     absl::StrCat(c10::toString(got.dtype), ", not ", c10::toString(want.dtype))};
  }
  if (got.sizes != want.sizes) {
    throw Difference{what + " sizes",
                     absl::StrCat(to_text(got.sizes), ", not ", to_text(want.sizes))};
  }
  if (!want.values) return;

  const Elements& all = *got.values;
  const Sizes places = sample_positions(all.size(), want.values->size());
  compare_elements(what, gather(all.dtype, all.bytes.data(), places), *want.values, places,
                   tolerance);
  if (want.crc && crc_of(all) != *want.crc) {
    throw Difference{what + " values", "the checksum differs"};
  }
  if (want.weighted_sum) compare_weighted_sum(what, all, want, tolerance);
}

void compare_placement(const std::string& what, const Answer& got, const Answer& want) {
  const bool is_empty = product(want.sizes) == 0;
  for (size_t dim = 0; want.strides && !is_empty && dim < want.sizes.size(); ++dim) {
    if (want.sizes[dim] == 1 || (*got.strides)[dim] == (*want.strides)[dim]) continue;
    throw Difference{what + " strides",
                     absl::StrCat(to_text(*got.strides), ", not ", to_text(*want.strides),
                                  ", for sizes ", to_text(want.sizes))};
  }
  if (!want.alias) return;
  if (got.alias != want.alias) {
    throw Difference{what + " aliasing", absl::StrCat("it shares the storage of input ", *got.alias,
                                                      ", not ", *want.alias, " (-1 is none)")};
  }
  if (want.alias != Answer::kNoAlias && !is_empty && got.offset != want.offset) {
    throw Difference{what + " storage offset", absl::StrCat(got.offset, ", not ", want.offset)};
  }
}

}  // namespace at::cases
