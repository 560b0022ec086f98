// The element-wise part of an LSTM's or a GRU's step, in one launch. A thread takes a hidden unit.

#include "aten/cuda/generated/recurrent.h"

#include <numeric>

#include "aten/cuda/generated/matmul.h"
#include "aten/cuda/grid/indexer.h"
#include "aten/cuda/grid/launch.h"
#include "aten/ops/support/allocate.h"

namespace at::gpu {
namespace {

// A row of gates has all units of each gate in turn.
struct Gates {
  TAPER_HD int64_t find(int64_t unit, int gate) const {
    const auto [row, column] = width.divide(unit);
    return (row * count + gate) * width.value() + column;
  }

  Divisor width;
  int count;
};

enum LstmGate : uint8_t { kAdmit, kKeep, kCandidate, kEmit };

// The pointers from `input_gates` on may be null.
template <typename T>
struct LstmStep {
  TAPER_HD void operator()(int64_t unit) const {
    const auto activate = [&](LstmGate gate) {
      const int64_t at = layout.find(unit, gate);
      const T sum = gates[at] + (input_gates != nullptr ? input_gates[at] : 0);
      return gates[at] = gate == kCandidate ? std::tanh(sum) : logistic(sum);
    };
    const T before = cell[unit];
    const T kept = activate(kKeep) * before;
    const T after = kept + activate(kAdmit) * activate(kCandidate);
    const T squashed_cell = std::tanh(after);
    const T result = activate(kEmit) * squashed_cell;
    next_cell[unit] = after;
    output[unit] = result;
    if (hidden == nullptr) return;
    squashed[unit] = squashed_cell;
    cell_before[unit] = before;
    hidden_before[unit] = hidden[unit];
    hidden[unit] = result;
  }

  Gates layout;
  T* gates;
  const T* cell;
  T* next_cell;
  T* output;
  const T* input_gates = nullptr;
  T* hidden = nullptr;
  T* squashed = nullptr;
  T* hidden_before = nullptr;
  T* cell_before = nullptr;
};

template <typename T>
struct LstmStepGradients {
  TAPER_HD void operator()(int64_t unit) const {
    const auto gate = [&](LstmGate which) { return gates[layout.find(unit, which)]; };
    const auto of_gate = [&](LstmGate which) -> T& { return grad_gates[layout.find(unit, which)]; };
    const T squashed_cell = is_squashed ? next_cell[unit] : std::tanh(next_cell[unit]);
    const T of_output = grad_output[unit] + (grad_hidden != nullptr ? grad_hidden[unit] : 0);
    const T of_cell = grad_next_cell[unit] + through_tanh(of_output * gate(kEmit), squashed_cell);
    of_gate(kAdmit) = through_logistic(of_cell * gate(kCandidate), gate(kAdmit));
    of_gate(kKeep) = through_logistic(of_cell * cell[unit], gate(kKeep));
    of_gate(kCandidate) = through_tanh(of_cell * gate(kAdmit), gate(kCandidate));
    of_gate(kEmit) = through_logistic(of_output * squashed_cell, gate(kEmit));
    grad_cell[unit] = of_cell * gate(kKeep);
  }

  Gates layout;
  T* grad_gates;
  T* grad_cell;
  const T* grad_output;
  const T* grad_next_cell;
  const T* gates;
  const T* cell;
  const T* next_cell;
  bool is_squashed = false;
  const T* grad_hidden = nullptr;
};

template <typename T>
struct GruStep {
  TAPER_HD void operator()(int64_t unit) const {
    const int64_t reset = layout.find(unit, 0);
    const int64_t keep = layout.find(unit, 1);
    const int64_t fresh = layout.find(unit, 2);
    gates[reset] = logistic(gates[reset] + input_gates[reset]);
    gates[keep] = logistic(gates[keep] + input_gates[keep]);
    const T proposed = std::tanh(gates[reset] * gates[fresh] + input_gates[fresh]);
    candidate[unit] = proposed;
    output[unit] = (hidden[unit] - proposed) * gates[keep] + proposed;
  }

  Gates layout;
  T* output;
  T* candidate;
  T* gates;
  const T* input_gates;
  const T* hidden;
};

template <typename T>
struct GruStepGradients {
  TAPER_HD void operator()(int64_t unit) const {
    const int64_t reset = layout.find(unit, 0);
    const int64_t keep = layout.find(unit, 1);
    const int64_t fresh = layout.find(unit, 2);
    const T grad = grad_output[unit];
    const T kept = grad * gates[keep];
    const T of_fresh = through_tanh(grad - kept, candidate[unit]);
    grad_gates[reset] = grad_input_gates[reset] =
        through_logistic(of_fresh * gates[fresh], gates[reset]);
    grad_gates[keep] = grad_input_gates[keep] =
        through_logistic(grad * (hidden[unit] - candidate[unit]), gates[keep]);
    grad_input_gates[fresh] = of_fresh;
    grad_gates[fresh] = of_fresh * gates[reset];
    grad_hidden[unit] = kept;
  }

  Gates layout;
  T* grad_input_gates;
  T* grad_gates;
  T* grad_hidden;
  const T* grad_output;
  const T* gates;
  const T* hidden;
  const T* candidate;
};

// Launches a Step<T> of the tensors' elements, for each element of `state`.
template <template <typename> typename Step, typename... Tensors>
void launch_step(const Tensor& state, int gate_count, const Tensors&... tensors) {
  Call call(state);
  visit_float(state.scalar_type(), [&]<typename T>() {
    launch(call, state.numel(),
           Step<T>{{Divisor(state.size(1)), gate_count}, call.data<T>(tensors)...});
  });
}

Tensor rows_of(const Tensor& matrix, int64_t first, int64_t count) {
  const int64_t width = matrix.size(1);
  return ops::make_alias(matrix, {count, width}, {width, 1},
                         matrix.storage_offset() + first * width);
}

// Calls visit(first row, rows) for each step.
template <typename Visit>
void for_each_step(IntArrayRef batch_sizes, bool is_backwards, const Visit& visit) {
  int64_t boundary = is_backwards ? std::reduce(batch_sizes.begin(), batch_sizes.end()) : 0;
  for (size_t i = 0; i < batch_sizes.size(); ++i) {
    const int64_t count = batch_sizes[is_backwards ? batch_sizes.size() - 1 - i : i];
    visit(is_backwards ? boundary - count : boundary, count);
    boundary += is_backwards ? -count : count;
  }
}

}  // namespace
}  // namespace at::gpu

namespace at {

void gpu::lstm_step(const Tensor& output, const Tensor& next_cell, const Tensor& gates,
                    const Tensor& input_gates, const Tensor& cell) {
  launch_step<LstmStep>(cell, 4, gates, cell, next_cell, output, input_gates);
}

void gpu::lstm_step_gradients(const Tensor& grad_gates, const Tensor& grad_cell,
                              const Tensor& grad_output, const Tensor& grad_next_cell,
                              const Tensor& gates, const Tensor& cell, const Tensor& next_cell) {
  launch_step<LstmStepGradients>(cell, 4, grad_gates, grad_cell, grad_output, grad_next_cell, gates,
                                 cell, next_cell);
}

void gpu::gru_step(const Tensor& output, const Tensor& candidate, const Tensor& gates,
                   const Tensor& input_gates, const Tensor& hidden) {
  launch_step<GruStep>(hidden, 3, output, candidate, gates, input_gates, hidden);
}

void gpu::gru_step_gradients(const Tensor& grad_input_gates, const Tensor& grad_gates,
                             const Tensor& grad_hidden, const Tensor& grad_output,
                             const Tensor& gates, const Tensor& hidden, const Tensor& candidate) {
  launch_step<GruStepGradients>(hidden, 3, grad_input_gates, grad_gates, grad_hidden, grad_output,
                                gates, hidden, candidate);
}

void gpu::lstm_sweep(const Tensor& output, const Tensor& gates, const Tensor& squashed,
                     const Tensor& hidden_before, const Tensor& cell_before, const Tensor& hidden,
                     const Tensor& cell, const Tensor& weight, IntArrayRef batch_sizes,
                     bool is_reversed) {
  for_each_step(batch_sizes, is_reversed, [&](int64_t first, int64_t count) {
    const auto now = [&](const Tensor& matrix) { return rows_of(matrix, first, count); };
    const Tensor sums = now(gates);
    const Tensor state = rows_of(hidden, 0, count);
    gpu::matrix_product(sums, state, false, weight, true, 1, sums, 1);
    launch_step<LstmStep>(state, 4, sums, cell, cell, now(output), Tensor(), hidden, now(squashed),
                          now(hidden_before), now(cell_before));
  });
}

void gpu::lstm_sweep_gradients(const Tensor& grad_gates, const Tensor& grad_hidden,
                               const Tensor& grad_cell, const Tensor& grad_output,
                               const Tensor& gates, const Tensor& squashed,
                               const Tensor& cell_before, const Tensor& weight,
                               IntArrayRef batch_sizes, bool is_reversed) {
  Call call(grad_gates);
  for_each_step(batch_sizes, !is_reversed, [&](int64_t first, int64_t count) {
    const Tensor of_state = rows_of(grad_hidden, 0, count);
    visit_float(gates.scalar_type(), [&]<typename T>() {
      const auto now = [&](const Tensor& matrix) {
        return call.data<T>(matrix) + first * matrix.size(1);
      };
      T* const of_cell = call.data<T>(grad_cell);
      launch(call, of_state.numel(),
             LstmStepGradients<T>{{Divisor(of_state.size(1)), 4},
                                  now(grad_gates),
                                  of_cell,
                                  now(grad_output),
                                  of_cell,
                                  now(gates),
                                  now(cell_before),
                                  now(squashed),
                                  /*is_squashed=*/true,
                                  call.data<T>(of_state)});
    });
    gpu::matrix_product(of_state, rows_of(grad_gates, first, count), false, weight, false, 1, {},
                        0);
  });
}

}  // namespace at
