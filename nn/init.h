// Initialisers. Each writes to the tensor itself with grad mode off, and returns it. A parameter
// thus stays the same leaf, still requires grad, gains no history, and has its version bumped. The
// caller's grad mode comes back, also after an error.
//
// The same seed gives libtorch's values. Without a generator, the default one is used.
//
//   torch::nn::init::kaiming_normal_(layer->weight, 0, torch::kFanOut, torch::kReLU);
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <variant>

#include "autograd/torch_functions.h"
#include "nn/option_tags.h"

namespace torch::nn::init {

using NonlinearityType =
    std::variant<enumtype::kLinear, enumtype::kConv1D, enumtype::kConv2D, enumtype::kConv3D,
                 enumtype::kConvTranspose1D, enumtype::kConvTranspose2D, enumtype::kConvTranspose3D,
                 enumtype::kSigmoid, enumtype::kTanh, enumtype::kReLU, enumtype::kLeakyReLU>;
using FanModeType = std::variant<enumtype::kFanIn, enumtype::kFanOut>;

// The factor that makes up for the variance that a nonlinearity takes away. `param` is the negative
// slope of kLeakyReLU.
double calculate_gain(NonlinearityType nonlinearity, double param = 0.01);

// {in * kernel, out * kernel} for sizes [out, in, kernel...].
std::tuple<int64_t, int64_t> _calculate_fan_in_and_fan_out(const Tensor& tensor);

Tensor constant_(Tensor tensor, const Scalar& value);
Tensor ones_(Tensor tensor);
Tensor zeros_(Tensor tensor);
Tensor eye_(Tensor matrix);
// The weight of a convolution that passes on as many input channels as it can, unchanged.
Tensor dirac_(Tensor tensor);

Tensor uniform_(Tensor tensor, double low = 0, double high = 1,
                const std::optional<Generator>& generator = std::nullopt);
Tensor normal_(Tensor tensor, double mean = 0, double std = 1,
               const std::optional<Generator>& generator = std::nullopt);
// A normal distribution cut to [a, b], with the values of Python's function of this name.
Tensor trunc_normal_(Tensor tensor, double mean = 0, double std = 1, double a = -2, double b = 2,
                     const std::optional<Generator>& generator = std::nullopt);

// The standard deviation is gain * sqrt(2 / (fan_in + fan_out)).
Tensor xavier_uniform_(Tensor tensor, double gain = 1,
                       const std::optional<Generator>& generator = std::nullopt);
Tensor xavier_normal_(Tensor tensor, double gain = 1,
                      const std::optional<Generator>& generator = std::nullopt);

// The standard deviation is calculate_gain(nonlinearity, a) / sqrt(fan).
Tensor kaiming_uniform_(Tensor tensor, double a = 0, FanModeType mode = kFanIn,
                        NonlinearityType nonlinearity = kLeakyReLU,
                        const std::optional<Generator>& generator = std::nullopt);
Tensor kaiming_normal_(Tensor tensor, double a = 0, FanModeType mode = kFanIn,
                       NonlinearityType nonlinearity = kLeakyReLU,
                       const std::optional<Generator>& generator = std::nullopt);

// `gain` times a random matrix with orthonormal rows or columns, whichever are fewer. All
// dimensions after the first count as columns.
Tensor orthogonal_(Tensor tensor, double gain = 1,
                   const std::optional<Generator>& generator = std::nullopt);

// A normal matrix in which the share `sparsity` of each column, rounded up, is zero.
Tensor sparse_(Tensor tensor, double sparsity, double std = 0.01,
               const std::optional<Generator>& generator = std::nullopt);

}  // namespace torch::nn::init
