// Element-wise activations, as modules and as functions. With `inplace`, the input is overwritten
// and returned.
#pragma once

#include <string>

#include "nn/cloneable.h"
#include "nn/torch_arg.h"

namespace torch::nn {

struct ELUOptions {
  TORCH_ARG(double, alpha) = 1.0;
  TORCH_ARG(bool, inplace) = false;
};

// x for x > 0, else alpha * (exp(x) - 1). In place, backward needs alpha >= 0.
class ELUImpl : public detail::Stateless<ELUImpl> {
 public:
  explicit ELUImpl(const ELUOptions& options = {});

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  ELUOptions options;
};
TORCH_MODULE(ELU);

struct SELUOptions {
  SELUOptions(bool inplace = false) : inplace_(inplace) {}
  TORCH_ARG(bool, inplace);
};

// 1.0507 * elu(x) with alpha 1.6733, which keeps a mean of 0 and a variance of 1.
class SELUImpl : public detail::Stateless<SELUImpl> {
 public:
  explicit SELUImpl(const SELUOptions& options = {});

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  SELUOptions options;
};
TORCH_MODULE(SELU);

struct CELUOptions {
  TORCH_ARG(double, alpha) = 1.0;
  TORCH_ARG(bool, inplace) = false;
};

// x for x > 0, else alpha * (exp(x / alpha) - 1).
class CELUImpl : public detail::Stateless<CELUImpl> {
 public:
  explicit CELUImpl(const CELUOptions& options = {});

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  CELUOptions options;
};
TORCH_MODULE(CELU);

struct ReLUOptions {
  ReLUOptions(bool inplace = false) : inplace_(inplace) {}
  TORCH_ARG(bool, inplace);
};

// max(x, 0).
class ReLUImpl : public detail::Stateless<ReLUImpl> {
 public:
  explicit ReLUImpl(const ReLUOptions& options = {});

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  ReLUOptions options;
};
TORCH_MODULE(ReLU);

struct LeakyReLUOptions {
  TORCH_ARG(double, negative_slope) = 1e-2;
  TORCH_ARG(bool, inplace) = false;
};

// x for x > 0, else negative_slope * x.
class LeakyReLUImpl : public detail::Stateless<LeakyReLUImpl> {
 public:
  explicit LeakyReLUImpl(const LeakyReLUOptions& options = {});

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  LeakyReLUOptions options;
};
TORCH_MODULE(LeakyReLU);

struct GELUOptions {
  // "none" or "tanh".
  TORCH_ARG(std::string, approximate) = "none";
};

// x times the normal distribution function of x.
class GELUImpl : public detail::Stateless<GELUImpl> {
 public:
  explicit GELUImpl(GELUOptions options = {});

  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;

  GELUOptions options;
};
TORCH_MODULE(GELU);

class TanhImpl : public detail::Stateless<TanhImpl> {
 public:
  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;
};
TORCH_MODULE(Tanh);

class SigmoidImpl : public detail::Stateless<SigmoidImpl> {
 public:
  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& stream) const override;
};
TORCH_MODULE(Sigmoid);

namespace functional {

using ELUFuncOptions = ELUOptions;
using SELUFuncOptions = SELUOptions;
using CELUFuncOptions = CELUOptions;
using ReLUFuncOptions = ReLUOptions;
using LeakyReLUFuncOptions = LeakyReLUOptions;
using GELUFuncOptions = GELUOptions;

Tensor elu(const Tensor& input, const ELUFuncOptions& options = {});
Tensor selu(const Tensor& input, const SELUFuncOptions& options = {});
Tensor celu(const Tensor& input, const CELUFuncOptions& options = {});
Tensor relu(const Tensor& input, const ReLUFuncOptions& options = {});
Tensor leaky_relu(const Tensor& input, const LeakyReLUFuncOptions& options = {});
Tensor gelu(const Tensor& input, const GELUFuncOptions& options = {});

}  // namespace functional
}  // namespace torch::nn
