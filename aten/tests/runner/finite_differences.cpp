#include "aten/tests/runner/finite_differences.h"

#include <cmath>
#include <optional>

#include "aten/tests/runner/call.h"
#include "aten/tests/runner/compare.h"
#include "aten/tests/runner/noise.h"
#include "aten/tests/runner/tensors.h"
#include "autograd/engine.h"

namespace at::cases {
namespace {

constexpr double kStep = 1e-6;

// A weighted sum of a tensor's elements, and of their magnitudes.
struct Projection {
  long double sum = 0;
  double magnitude = 0;

  void add(const Tensor& tensor, int64_t seed) {
    if (!tensor.defined()) return;
    for (const double value : observe(tensor).values->reals()) {
      const double term = value * (2 * noise_uniform(seed++) - 1);
      sum += term;
      magnitude += std::abs(term);
    }
  }
};

int64_t output_seed(size_t output) { return 20011 + 997 * static_cast<int64_t>(output); }
int64_t direction_seed(size_t variable) { return 90001 + 991 * static_cast<int64_t>(variable); }

std::vector<Tensor> leaves_at(const std::vector<Operand>& point) {
  std::vector<Tensor> leaves = to_tensors(point);
  for (const Tensor& leaf : leaves) leaf.requires_grad_();
  return leaves;
}

Projection project(const std::vector<Tensor>& outputs) {
  Projection projection;
  for (size_t i = 0; i < outputs.size(); ++i) projection.add(outputs[i], output_seed(i));
  return projection;
}

// Leaves out the outputs that are constant.
std::vector<Tensor> differentiate(const std::vector<Tensor>& outputs,
                                  const std::vector<Tensor>& cotangents,
                                  const std::vector<Tensor>& variables, bool create_graph) {
  std::vector<Tensor> roots;
  std::vector<Tensor> seeds;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].defined() || !outputs[i].requires_grad()) continue;
    roots.push_back(outputs[i]);
    seeds.push_back(cotangents[i]);
  }
  if (roots.empty()) return std::vector<Tensor>(variables.size());
  return torch::autograd::grad(roots, variables, seeds, create_graph, create_graph, true);
}

// Nothing if the step leaves the function's domain.
std::optional<long double> value_after_step(const Function& function, std::vector<Operand> point,
                                            size_t variable, double step) {
  std::vector<double> values = point[variable].storage.reals();
  int64_t seed = direction_seed(variable);
  for (double& value : values) value += step * (2 * noise_uniform(seed++) - 1);
  point[variable].storage = Elements::of(values);
  Projection projection;
  if (error_of([&] { projection = project(function(leaves_at(point))); })) return std::nullopt;
  return projection.sum;
}

}  // namespace

Operand random_operand(const Sizes& sizes, int64_t seed) {
  std::vector<double> values(product(sizes));
  for (double& value : values) value = 2 * noise_uniform(seed++) - 1;
  return Operand::contiguous(sizes, Elements::of(values));
}

Function gradient_of(const Function& function, size_t count) {
  return [=](const std::vector<Tensor>& arguments) {
    const auto middle = arguments.begin() + static_cast<int64_t>(count);
    const std::vector<Tensor> variables(arguments.begin(), middle);
    return differentiate(function(variables), {middle, arguments.end()}, variables, true);
  };
}

void compare_with_differences(const std::string& what, const Function& function,
                              const std::vector<Operand>& point, const Sizes& labels) {
  Projection centre;
  std::vector<Tensor> gradients;
  const auto error = error_of([&] {
    const std::vector<Tensor> leaves = leaves_at(point);
    const std::vector<Tensor> outputs = function(leaves);
    centre = project(outputs);
    std::vector<Tensor> weights(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!outputs[i].defined()) continue;
      weights[i] = to_tensor(random_operand(outputs[i].sizes().vec(), output_seed(i)));
    }
    gradients = differentiate(outputs, weights, leaves, false);
  });
  if (error) throw Difference{what + " throws", *error};
  if (!std::isfinite(centre.magnitude)) return;

  for (size_t i = 0; i < point.size(); ++i) {
    const auto above = value_after_step(function, point, i, kStep);
    const auto below = value_after_step(function, point, i, -kStep);
    if (!above || !below) continue;
    const auto numeric = static_cast<double>((*above - *below) / (2 * kStep));
    // The one-sided slopes disagree at a kink or a jump, where no derivative is right.
    const auto bend = static_cast<double>((*above - 2 * centre.sum + *below) / kStep);
    Projection slope;
    slope.add(gradients[i], direction_seed(i));
    const auto analytic = static_cast<double>(slope.sum);
    const double allowed = std::abs(bend) + 1e-5 * slope.magnitude + 1e-7 * (1 + centre.magnitude);
    // The recorded gradients say where NaN is due.
    if (!std::isfinite(allowed) || std::abs(numeric - analytic) <= allowed) continue;
    throw Difference{
        c10::str(what, " by ", labels[i] < 0 ? "a cotangent" : c10::str("input ", labels[i])),
        c10::str("autograd's slope is ", analytic, ", but finite differences give ", numeric)};
  }
}

}  // namespace at::cases
