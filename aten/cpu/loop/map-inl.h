// Element-wise kernels as one vector function. The loop, the tail, strides, broadcasting, dtype
// conversion and threads are handled here, once.
//
//   map_floats(out, [](auto d, auto x, auto y, auto a) HWY_ATTR { return hn::MulAdd(a, y, x); },
//              self, other, alpha);
//
// The function gets the Highway tag and one vector per argument. An argument is an Array, or a
// Scalar or double that fills every lane. Lanes past the end hold zeros and are discarded.

#if defined(TAPER_ATEN_CPU_LOOP_MAP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TAPER_ATEN_CPU_LOOP_MAP_INL_H
#undef TAPER_ATEN_CPU_LOOP_MAP_INL_H
#else
#define TAPER_ATEN_CPU_LOOP_MAP_INL_H
#endif

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "aten/cpu/loop/elementwise.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// How many elements are worth a thread: for a few instructions each, and for exp and the like.
enum class Cost : int32_t { kCheap = 32768, kCostly = 8192 };

namespace mapping {

template <typename T>
struct Run {
  const T* data;

  T at(size_t i) const { return data[i]; }
  template <class D>
  HWY_INLINE hn::Vec<D> load(D d, size_t i) const {
    return hn::LoadU(d, data + i);
  }
  template <class D>
  HWY_INLINE hn::Vec<D> load(D d, size_t i, size_t count) const {
    return hn::LoadN(d, data + i, count);
  }
};

template <typename T>
struct Constant {
  T value;

  T at(size_t /*i*/) const { return value; }
  template <class D>
  HWY_INLINE hn::Vec<D> load(D d, size_t /*i*/, size_t /*count*/ = 0) const {
    return hn::Set(d, value);
  }
};

template <typename T>
Run<T> source(const Array& /*array*/, const void* run) {
  return {static_cast<const T*>(run)};
}

template <typename T>
Constant<T> source(const Scalar& number, const void* /*run*/) {
  return {number.wrap_to<T>()};
}

// Applies a vector function. If it returns a mask, the output is bytes of 0 and 1.
template <typename T, bool kReturnsMask>
struct VectorLoop {
  using Input = T;
  using Output = std::conditional_t<kReturnsMask, bool, T>;

  template <typename Function, typename... Sources>
  static HWY_INLINE HWY_FLATTEN void run(void* output, size_t count, Function function,
                                         Sources... sources) {
    using Stored = std::conditional_t<kReturnsMask, uint8_t, T>;
    const hn::ScalableTag<T> d;
    const hn::Rebind<Stored, decltype(d)> stored;
    auto* const out = static_cast<Stored*>(output);
    const size_t lanes = hn::Lanes(d);
    size_t i = 0;
    for (; i + lanes <= count; i += lanes) {
      hn::StoreU(pack(d, function(d, sources.load(d, i)...)), stored, out + i);
    }
    if (const size_t rest = count - i) {
      hn::StoreN(pack(d, function(d, sources.load(d, i, rest)...)), stored, out + i, rest);
    }
  }

  template <class D, class Result>
  static HWY_INLINE auto pack([[maybe_unused]] D d, Result result) {
    if constexpr (kReturnsMask) {
      const hn::RebindToUnsigned<D> bits;
      const auto ones = hn::IfThenElseZero(hn::RebindMask(bits, result), hn::Set(bits, 1));
      if constexpr (sizeof(T) == 1) {
        return ones;
      } else {
        return hn::TruncateTo(hn::Rebind<uint8_t, D>(), ones);
      }
    } else {
      return result;
    }
  }
};

template <typename T>
struct ElementLoop {
  using Input = T;
  using Output = T;

  template <typename Function, typename... Sources>
  static void run(void* output, size_t count, Function function, Sources... sources) {
    for (size_t i = 0; i < count; ++i) static_cast<T*>(output)[i] = function(sources.at(i)...);
  }
};

// The number of arrays among the arguments up to and including number `last`.
template <typename... Args>
constexpr size_t count_arrays(size_t last) {
  size_t index = 0;
  size_t count = 0;
  ((count += index++ <= last && std::is_same_v<Args, Array> ? 1 : 0), ...);
  return count;
}

template <typename Loop, typename Function, size_t... I, typename... Args>
void run(Cost cost, const Array& out, const Function& function, std::index_sequence<I...> /*all*/,
         const Args&... args) {
  using T = typename Loop::Input;
  const Array* operands[1 + count_arrays<Args...>(sizeof...(Args))] = {&out};
  const auto collect = [&]<typename Arg>(const Arg& arg, size_t slot) {
    if constexpr (std::is_same_v<Arg, Array>) operands[slot] = &arg;
  };
  (collect(args, count_arrays<Args...>(I)), ...);
  const LoopTypes types{c10::detail::scalar_type_of<typename Loop::Output>,
                        c10::detail::scalar_type_of<T>};
  run_elementwise(operands, types, static_cast<int64_t>(cost),
                  [&](void* const* runs, int64_t count) HWY_ATTR {
                    Loop::run(runs[0], static_cast<size_t>(count), function,
                              source<T>(args, runs[count_arrays<Args...>(I)])...);
                  });
}

}  // namespace mapping

// Computes in T, whatever the dtypes of the arrays.
template <typename T, Cost kCost = Cost::kCheap, typename Function, typename... Args>
void map_as(const Array& out, const Function& function, const Args&... args) {
  mapping::run<mapping::VectorLoop<T, false>>(kCost, out, function,
                                              std::index_sequence_for<Args...>(), args...);
}

// The same for a function that returns a mask.
template <typename T, typename Function, typename... Args>
void test_as(const Array& out, const Function& function, const Args&... args) {
  mapping::run<mapping::VectorLoop<T, true>>(Cost::kCheap, out, function,
                                             std::index_sequence_for<Args...>(), args...);
}

// The same for a function of single elements, without a tag: for what has no vector instruction,
// such as integer division.
template <typename T, typename Function, typename... Args>
void map_elements_as(const Array& out, const Function& function, const Args&... args) {
  mapping::run<mapping::ElementLoop<T>>(Cost::kCostly, out, function,
                                        std::index_sequence_for<Args...>(), args...);
}

// Computes in double for a double output, and otherwise in float.
template <Cost kCost = Cost::kCheap, typename Function, typename... Args>
void map_floats(const Array& out, const Function& function, const Args&... args) {
  if (out.dtype == kDouble) return map_as<double, kCost>(out, function, args...);
  map_as<float, kCost>(out, function, args...);
}

// Like map_floats, and computes in int64_t for an integer or bool output.
template <typename Function, typename... Args>
void map_numbers(const Array& out, const Function& function, const Args&... args) {
  if (isFloatingType(out.dtype)) return map_floats(out, function, args...);
  map_as<int64_t>(out, function, args...);
}

// For predicates: computes in the type that map_numbers would choose for `first`.
template <typename Function, typename... Args>
void test_numbers(const Array& out, const Function& function, const Array& first,
                  const Args&... args) {
  if (first.dtype == kDouble) return test_as<double>(out, function, first, args...);
  if (isFloatingType(first.dtype)) return test_as<float>(out, function, first, args...);
  test_as<int64_t>(out, function, first, args...);
}

}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
