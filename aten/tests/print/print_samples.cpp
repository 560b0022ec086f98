// Prints tensors of many shapes and ranges. Built against libtorch, it records expected.txt.

#include <ATen/ATen.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <vector>

namespace {

at::Tensor reals(const std::vector<double>& values) { return at::tensor(values, at::kDouble); }

at::Tensor ramp(at::IntArrayRef sizes, double step) {
  const at::Tensor result = at::empty(sizes, at::kDouble);
  for (int64_t i = 0; i < result.numel(); ++i) result.data_ptr<double>()[i] = (i + 1) * step;
  return result;
}

}  // namespace

int main() {
  const auto show = [](const at::Tensor& tensor) { std::cout << tensor << "|\n"; };
  show({});
  show(at::scalar_tensor(0.1));
  show(at::scalar_tensor(1e17));
  for (const double value : {0.0, -3.0, 0.1234567, 1e-7, 1234567.0, 1e12, std::nan("")}) {
    show(at::scalar_tensor(value, at::kDouble));
  }
  for (const at::ScalarType dtype : {at::kBool, at::kByte, at::kLong, at::kHalf, at::kFloat}) {
    show(reals({0, 1, 2.5}).to(dtype));
  }
  const std::vector<std::vector<double>> ranges = {
      {0, 0},       {-10, 5},         {999999, 1},     {1234567, 1},     {123456789, 1},
      {1e9, 1},     {0.5, -0.25},     {0.05, 0.01},    {0.005, -0.001},  {0.005, 0},
      {12.5, -0.5}, {9999.5, 1.5},    {99999.5, 10.5}, {123456.5, 1e5},  {1e4, 0.01},
      {1e-120, 1},  {1e-9, 2e-9},     {NAN, 1},        {INFINITY, -0.5}, {-INFINITY, NAN},
      {-0.0, 1},    {1234567.5, 1e6}, {NAN, 0.001},
  };
  for (const std::vector<double>& range : ranges) show(reals(range).view({1, 2}));
  const std::vector<std::vector<int64_t>> shapes = {
      {0},     {0, 3},  {2, 0, 3}, {3},          {2, 3},     {2, 9},
      {2, 10}, {2, 19}, {2, 2, 2}, {2, 2, 1, 2}, {2, 1, 11},
  };
  for (const std::vector<int64_t>& shape : shapes) {
    for (const double step : {1.0, 0.25, 1e-4}) show(ramp(shape, step));
  }
  show(ramp({2, 3}, 1).t());
  for (const int64_t width : {12, 20, 200}) at::print(std::cout, ramp({2, 7}, 1), width) << "|\n";
  std::cout << std::fixed << std::setprecision(2) << ramp({2}, 0.5) << ' ' << ramp({}, 0.5) << ' '
            << 0.5 << '\n';
  const at::Tensor tensor = ramp({2, 3}, 1);
  std::cout << tensor.sizes() << ' ' << tensor.dtype() << ' ' << tensor.to(at::kLong).dtype() << ' '
            << tensor.scalar_type() << ' ' << tensor.device() << ' ' << tensor.toString() << ' '
            << tensor.options() << ' ' << tensor[0][1].item() << '\n';
}
