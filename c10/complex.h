// The name c10::complex. No tensor can hold complex numbers.
#pragma once

#include <complex>

namespace c10 {

using std::complex;

}  // namespace c10
