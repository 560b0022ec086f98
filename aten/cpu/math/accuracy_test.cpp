// Holds each vector function, on every SIMD target of the machine, to libm in long double.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/math/accuracy_test.cpp"
#include "hwy/foreach_target.h"  // Must precede highway.h.
// The per-target headers follow.
#include "aten/cpu/math/erf-inl.h"
#include "aten/cpu/math/exp-inl.h"
#include "aten/cpu/math/hyperbolic-inl.h"
#include "aten/cpu/math/inverse_trig-inl.h"
#include "aten/cpu/math/log-inl.h"
#include "aten/cpu/math/pow-inl.h"
#include "aten/cpu/math/trig-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class D, class V>
V evaluate_vector(D d, const std::string& name, V x, V y) {
  if (name == "exp") return simd::exp(d, x);
  if (name == "exp2") return simd::exp2(d, x);
  if (name == "expm1") return simd::expm1(d, x);
  if (name == "sigmoid") return simd::sigmoid(d, x);
  if (name == "log") return simd::log(d, x);
  if (name == "log1p") return simd::log1p(d, x);
  if (name == "log2") return simd::log2(d, x);
  if (name == "log10") return simd::log10(d, x);
  if (name == "erf") return simd::erf(d, x);
  if (name == "erfc") return simd::erfc(d, x);
  if (name == "erfinv") return simd::erfinv(d, x);
  if (name == "sin") return simd::sin(d, x);
  if (name == "cos") return simd::cos(d, x);
  if (name == "tan") return simd::tan(d, x);
  if (name == "asin") return simd::asin(d, x);
  if (name == "acos") return simd::acos(d, x);
  if (name == "atan") return simd::atan(d, x);
  if (name == "sinh") return simd::sinh(d, x);
  if (name == "cosh") return simd::cosh(d, x);
  if (name == "tanh") return simd::tanh(d, x);
  if (name == "asinh") return simd::asinh(d, x);
  if (name == "acosh") return simd::acosh(d, x);
  if (name == "atanh") return simd::atanh(d, x);
  if (name == "atan2") return simd::atan2(d, x, y);
  if (name == "pow") return simd::pow(d, x, y);
  V sine;
  V cosine;
  simd::sincos(d, x, sine, cosine);
  return name == "sincos_sine" ? sine : cosine;
}

template <typename T>
std::vector<T> evaluate(const std::string& name, const std::vector<T>& x, const std::vector<T>& y) {
  const hn::ScalableTag<T> d;
  std::vector<T> out(x.size());
  for (size_t i = 0; i < x.size(); i += hn::Lanes(d)) {
    const size_t left = x.size() - i;
    hn::StoreN(evaluate_vector(d, name, hn::LoadN(d, &x[i], left), hn::LoadN(d, &y[i], left)), d,
               &out[i], left);
  }
  return out;
}

std::vector<float> evaluate_floats(const std::string& name, const std::vector<float>& x,
                                   const std::vector<float>& y) {
  return evaluate(name, x, y);
}

std::vector<double> evaluate_doubles(const std::string& name, const std::vector<double>& x,
                                     const std::vector<double>& y) {
  return evaluate(name, x, y);
}

}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::cpu {
namespace {

HWY_EXPORT(evaluate_floats);
HWY_EXPORT(evaluate_doubles);

using Exact = long double;

template <typename T>
std::vector<T> evaluate_on(int64_t target, const std::string& name, const std::vector<T>& x,
                           const std::vector<T>& y) {
  hwy::SetSupportedTargetsForTest(target);
  std::vector<T> out;
  if constexpr (sizeof(T) == sizeof(float)) {
    out = HWY_DYNAMIC_DISPATCH(evaluate_floats)(name, x, y);
  } else {
    out = HWY_DYNAMIC_DISPATCH(evaluate_doubles)(name, x, y);
  }
  hwy::SetSupportedTargetsForTest(0);
  return out;
}

// Newton's method, on log erfc in the tail, where erf is too flat.
Exact exact_erfinv(Exact x) {
  const Exact a = std::abs(x);
  if (!(a < 1)) return a == 1 ? x * INFINITY : NAN;
  Exact y = std::sqrt(-std::log1p(-a * a));
  for (int step = 0; step < 6; ++step) {
    const Exact slope = 2 * std::numbers::inv_sqrtpi_v<Exact> * std::exp(-y * y);
    y += (a < 0.5 ? a - std::erf(y) : std::log(std::erfc(y) / (1 - a)) * std::erfc(y)) / slope;
  }
  return std::copysign(y, x);
}

// Infinite unless NaNs, and the signs of zeros, agree. Infinity counts as the number after the
// largest.
template <typename T>
double error_in_ulp(T got, Exact want) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(got) || std::isnan(want))
    return std::isnan(got) == std::isnan(want) ? 0 : INFINITY;
  if (std::signbit(got) != std::signbit(want)) return INFINITY;
  if (want == 0 || std::isinf(want)) return got == want ? 0 : INFINITY;
  const Exact top = std::ldexp(Exact{1}, Limits::max_exponent);
  want = std::clamp(want, -top, top);
  const int exponent = std::clamp(std::ilogb(want) + 1, Limits::min_exponent, Limits::max_exponent);
  const Exact difference = std::clamp<Exact>(got, -top, top) - want;
  return static_cast<double>(std::ldexp(std::abs(difference), Limits::digits - exponent));
}

template <typename T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  for (const T value : {T{0}, Limits::denorm_min(), Limits::min(), Limits::epsilon(), T{0.5},
                        1 - Limits::epsilon() / 2, T{1}, 1 + Limits::epsilon(), T{2}, T{2.5}, T{3},
                        1 / Limits::epsilon() + 1, std::log(Limits::max()), Limits::max(),
                        Limits::infinity(), Limits::quiet_NaN()}) {
    values.insert(values.end(), {value, -value});
  }
  return values;
}

constexpr int kSamplesPerRange = 1000;

template <typename T>
std::vector<T> arguments(uint64_t seed) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<T> unit(0, 1);
  const T overflow = std::log(Limits::max());
  std::vector<T> values = special_values<T>();
  const auto add = [&](auto draw) {
    for (int i = 0; i < kSamplesPerRange; ++i) values.push_back(engine() % 2 ? draw() : -draw());
  };
  for (const T range : {T{0.5}, T{1}, T{2}, T{5}, T{30}, overflow * T{1.8}, T{2e5}}) {
    add([&] { return unit(engine) * range; });
  }
  add([&] { return overflow + 4 * unit(engine) - 2; });
  add([&] { return 1 + std::exp2(-Limits::digits * unit(engine)); });
  add([&] { return 1 - std::exp2(-Limits::digits * unit(engine)); });
  add([&] { return std::exp2(-30 * unit(engine)); });
  add([&] { return std::bit_cast<T>(static_cast<hwy::MakeUnsigned<T>>(engine())); });
  add([&] { return Limits::min() * unit(engine); });
  // Next to the zeros of sin and cos, argument reduction cancels the most.
  add([&] {
    return static_cast<T>(std::round(std::exp2(22 * unit(engine))) * std::numbers::pi_v<Exact> / 2);
  });
  return values;
}

struct Case {
  const char* name;
  Exact (*exact)(Exact, Exact);
  double max_ulp;
};

template <typename T>
void expect_within_bound(const Case& c, const std::vector<T>& x, const std::vector<T>& y) {
  std::vector<Exact> want(x.size());
  std::ranges::transform(x, y, want.begin(), c.exact);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const std::vector<T> got = evaluate_on(target, c.name, x, y);
    std::vector<double> errors(x.size());
    std::ranges::transform(got, want, errors.begin(), error_in_ulp<T>);
    const size_t worst = std::ranges::max_element(errors) - errors.begin();
    EXPECT_LE(errors[worst], c.max_ulp)
        << c.name << " on " << hwy::TargetName(target) << ", " << 8 * sizeof(T) << " bits, at "
        << x[worst] << ", " << y[worst] << ": got " << got[worst] << ", want " << want[worst];
  }
}

template <Exact (*kFunction)(Exact)>
Exact unary(Exact x, Exact /*unused*/) {
  return kFunction(x);
}

constexpr Case kUnaryCases[] = {
    {"exp", unary<expl>, 1.5},
    {"exp2", unary<exp2l>, 1.5},
    {"expm1", unary<expm1l>, 2.5},
    {"sigmoid", [](Exact x, Exact) { return 1 / (1 + std::exp(-x)); }, 3},
    {"log", unary<logl>, 2},
    {"log1p", unary<log1pl>, 2},
    {"log2", unary<log2l>, 2.5},
    {"log10", unary<log10l>, 2.5},
    {"erf", unary<erfl>, 3},
    {"erfc", unary<erfcl>, 5},
    {"erfinv", unary<exact_erfinv>, 4},
    {"sin", unary<sinl>, 2.5},
    {"cos", unary<cosl>, 2.5},
    {"sincos_sine", unary<sinl>, 2.5},
    {"sincos_cosine", unary<cosl>, 2.5},
    {"tan", unary<tanl>, 4},
    {"asin", unary<asinl>, 3},
    {"acos", unary<acosl>, 3},
    {"atan", unary<atanl>, 3},
    {"sinh", unary<sinhl>, 3},
    {"cosh", unary<coshl>, 3},
    {"tanh", unary<tanhl>, 3},
    {"asinh", unary<asinhl>, 3},
    {"acosh", unary<acoshl>, 3},
    {"atanh", unary<atanhl>, 3},
};
constexpr Case kAtan2 = {"atan2", atan2l, 4};
constexpr Case kPow = {"pow", powl, 2};

template <typename T>
class VectorMath : public testing::Test {};
using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(VectorMath, FloatTypes);

TYPED_TEST(VectorMath, UnaryFunctionsAreWithinTheirBounds) {
  const auto x = arguments<TypeParam>(1);
  for (const Case& c : kUnaryCases) expect_within_bound(c, x, x);
}

TYPED_TEST(VectorMath, BinaryFunctionsAreWithinTheirBounds) {
  using T = TypeParam;
  std::vector<T> x = arguments<T>(2);
  std::vector<T> y = arguments<T>(3);
  std::mt19937_64 engine(4);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  std::ranges::shuffle(y, engine);
  std::uniform_real_distribution<T> unit(-1, 1);
  for (const T base : arguments<T>(5)) {
    // Powers that span the whole range, where an error in the logarithm weighs the most.
    const T exponent =
        unit(engine) * std::log(std::numeric_limits<T>::max()) / std::log(std::abs(base));
    x.push_back(base);
    y.push_back(base < 0 ? std::round(exponent) : exponent);
  }
  for (const T first : special_values<T>()) {
    for (const T second : special_values<T>()) {
      x.push_back(first);
      y.push_back(second);
    }
  }
  expect_within_bound(kAtan2, x, y);
  expect_within_bound(kPow, x, y);
}

// Otherwise a tensor's values would change with its strides and with the number of threads.
TYPED_TEST(VectorMath, ResultsDoNotDependOnNeighbouringLanes) {
  using T = TypeParam;
  const std::vector<T> x = arguments<T>(6);
  std::vector<T> mixed = x;
  const std::vector<T> special = special_values<T>();
  for (size_t i = 1; i < x.size(); i += 2) mixed[i] = special[i / 2 % special.size()];
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    for (const Case& c : kUnaryCases) {
      const std::vector<T> alone = evaluate_on(target, c.name, x, x);
      const std::vector<T> beside = evaluate_on(target, c.name, mixed, mixed);
      for (size_t i = 0; i < x.size(); i += 2) {
        ASSERT_TRUE(alone[i] == beside[i] || (std::isnan(alone[i]) && std::isnan(beside[i])))
            << c.name << " on " << hwy::TargetName(target) << " at " << x[i];
      }
    }
  }
}

TYPED_TEST(VectorMath, ExactResultsAreExact) {
  using T = TypeParam;
  constexpr T kInf = std::numeric_limits<T>::infinity();
  struct ExactCase {
    const char* name;
    std::vector<T> x, want;
  };
  const ExactCase cases[] = {
      {"exp", {0, -1000, -kInf, 1000}, {1, 0, 0, kInf}},
      {"exp2", {-140, -1, 0, 10, 127, 2000}, {0x1p-140, 0.5, 1, 1024, 0x1p127, kInf}},
      {"expm1", {-50, -kInf, 1000}, {-1, -1, kInf}},
      {"sigmoid", {0, 50, kInf, -1000}, {0.5, 1, 1, 0}},
      {"tanh", {25, -25, kInf, -kInf}, {1, -1, 1, -1}},
      {"erf", {7, -7, kInf, -kInf}, {1, -1, 1, -1}},
      {"erfc", {0, 30, -30}, {1, 0, 2}},
      {"cos", {0}, {1}},
      {"cosh", {0}, {1}},
      {"log2", {0x1p-140, 0.25, 2, 8, 0x1p100}, {-140, -2, 1, 3, 100}},
      {"log10",
       {1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10},
       {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}},
  };
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    for (const ExactCase& c : cases)
      EXPECT_EQ(evaluate_on(target, c.name, c.x, c.x), c.want) << c.name;
    EXPECT_EQ(evaluate_on<T>(target, "pow", {2, 2, -2, 3, 10, 9}, {10, -3, 3, 4, 3, 0.5}),
              (std::vector<T>{1024, 0.125, -8, 81, 1000, 3}));
  }
}

TYPED_TEST(VectorMath, BoundedFunctionsStayWithinOne) {
  const auto x = arguments<TypeParam>(7);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    for (const char* name : {"sigmoid", "tanh", "erf", "sin", "cos"}) {
      const auto y = evaluate_on(target, name, x, x);
      EXPECT_EQ(std::ranges::count_if(y, [](auto value) { return std::abs(value) > 1; }), 0)
          << name << " on " << hwy::TargetName(target);
    }
  }
}

}  // namespace
}  // namespace at::cpu
#endif
