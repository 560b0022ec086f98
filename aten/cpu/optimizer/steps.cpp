#include "aten/cpu/optimizer/steps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aten/cpu/optimizer/steps.cpp"
#include "hwy/foreach_target.h"  // Must precede highway.h.
// The per-target headers follow.
#include "aten/cpu/math/lanes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace at::cpu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using simd::detail::constant;

// One vector's place in each of the arrays. Only the last can be partial.
template <class D, bool kIsWhole>
struct Slot {
  HWY_INLINE hn::Vec<D> load(const hn::TFromD<D>* array) const {
    return kIsWhole ? hn::LoadU(D(), array + start) : hn::LoadN(D(), array + start, count);
  }
  HWY_INLINE void store(hn::Vec<D> values, hn::TFromD<D>* array) const {
    kIsWhole ? hn::StoreU(values, D(), array + start)
             : hn::StoreN(values, D(), array + start, count);
  }

  size_t start;
  size_t count;
};

template <class D, class Update>
HWY_INLINE void for_each_slot(D d, size_t count, const Update& update) {
  const size_t lanes = hn::Lanes(d);
  size_t start = 0;
  for (; start + lanes <= count; start += lanes) update(Slot<D, true>{start, lanes});
  if (start < count) update(Slot<D, false>{start, count - start});
}

template <typename T>
void sgd(const SgdStep& step, T* parameter, const T* gradient, T* buffer, size_t count) {
  const hn::ScalableTag<T> d;
  const auto lr = constant(d, step.lr);
  const auto momentum = constant(d, step.momentum);
  const auto undamped = constant(d, 1 - step.dampening);
  const auto decay = constant(d, step.weight_decay);
  // Not a product with zero, which would turn an infinite parameter into NaN.
  const bool decays = step.weight_decay != 0;
  const bool nesterov = step.nesterov;
  for_each_slot(d, count, [=](auto slot) HWY_ATTR {
    const auto value = slot.load(parameter);
    auto direction = slot.load(gradient);
    if (decays) direction = hn::MulAdd(decay, value, direction);
    if (buffer != nullptr) {
      const auto velocity = hn::MulAdd(undamped, direction, hn::Mul(momentum, slot.load(buffer)));
      slot.store(velocity, buffer);
      direction = nesterov ? hn::MulAdd(momentum, velocity, direction) : velocity;
    }
    slot.store(hn::NegMulAdd(lr, direction, value), parameter);
  });
}

template <typename T>
void adam(const AdamStep& step, T* parameter, const T* gradient, T* exp_avg, T* exp_avg_sq,
          T* max_exp_avg_sq, size_t count) {
  const hn::ScalableTag<T> d;
  const auto step_size = constant(d, step.step_size);
  const auto beta1 = constant(d, step.beta1);
  const auto beta2 = constant(d, step.beta2);
  const auto rest1 = constant(d, 1 - step.beta1);
  const auto rest2 = constant(d, 1 - step.beta2);
  const auto deviation_scale = constant(d, step.deviation_scale);
  const auto eps = constant(d, step.eps);
  const auto decay = constant(d, step.gradient_decay);
  const auto parameter_scale = constant(d, step.parameter_scale);
  const bool decays = step.gradient_decay != 0;
  for_each_slot(d, count, [=](auto slot) HWY_ATTR {
    const auto value = hn::Mul(slot.load(parameter), parameter_scale);
    auto slope = slot.load(gradient);
    if (decays) slope = hn::MulAdd(decay, value, slope);
    const auto mean = hn::MulAdd(rest1, slope, hn::Mul(beta1, slot.load(exp_avg)));
    auto square = hn::MulAdd(hn::Mul(rest2, slope), slope, hn::Mul(beta2, slot.load(exp_avg_sq)));
    slot.store(mean, exp_avg);
    slot.store(square, exp_avg_sq);
    if (max_exp_avg_sq != nullptr) {
      square = simd::at_least(square, slot.load(max_exp_avg_sq));
      slot.store(square, max_exp_avg_sq);
    }
    const auto deviation = hn::MulAdd(hn::Sqrt(square), deviation_scale, eps);
    slot.store(hn::NegMulAdd(step_size, hn::Div(mean, deviation), value), parameter);
  });
}

}  // namespace
}  // namespace at::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::cpu {

void sgd_step(const SgdStep& step, float* parameter, const float* gradient, float* buffer,
              size_t count) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(sgd<float>)(step, parameter, gradient, buffer, count);
}

void sgd_step(const SgdStep& step, double* parameter, const double* gradient, double* buffer,
              size_t count) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(sgd<double>)(step, parameter, gradient, buffer, count);
}

void adam_step(const AdamStep& step, float* parameter, const float* gradient, float* exp_avg,
               float* exp_avg_sq, float* max_exp_avg_sq, size_t count) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(adam<float>)(step, parameter, gradient, exp_avg, exp_avg_sq,
                                                 max_exp_avg_sq, count);
}

void adam_step(const AdamStep& step, double* parameter, const double* gradient, double* exp_avg,
               double* exp_avg_sq, double* max_exp_avg_sq, size_t count) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(adam<double>)(step, parameter, gradient, exp_avg, exp_avg_sq,
                                                  max_exp_avg_sq, count);
}

}  // namespace at::cpu
#endif
