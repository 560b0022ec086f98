// The public recurrent operators: single cells, and stacks of layers over padded or packed input.
// Half types are converted once on the way in and once on the way out.

#include <tuple>
#include <vector>

#include "aten/generated/recurrent_ops.h"
#include "aten/ops/recurrent/packing.h"
#include "aten/ops/recurrent/sweep.h"
#include "aten/ops/reduce/accumulation.h"

namespace at {
namespace {

using ops::CellKind;
using ops::CellState;
using ops::CellWeights;
using ops::SweepResult;

// An operand, which may be absent, in the dtype to compute in.
Tensor widened(const char* op, ops::OptionalTensor operand, const Tensor& input) {
  if (!operand) return {};
  ops::check_floating(op, input);
  ops::check_same_dtype(op, input, *operand);
  return operand->to(ops::working_dtype(input.scalar_type()));
}

void check_rank(const char* op, const char* name, const Tensor& tensor, int64_t rank) {
  TORCH_CHECK(tensor.dim() == rank, op, ": ", name, " must have ", rank, " dims, got sizes ",
              tensor.sizes());
}

CellState checked_state(const char* op, CellKind kind, TensorList hx, int64_t rank,
                        const Tensor& input) {
  const bool has_cell = kind == CellKind::kLstm;
  TORCH_CHECK(!has_cell || hx.size() == 2, op, ": expects two hidden states, got ", hx.size());
  for (const Tensor& state : hx) check_rank(op, "hx", state, rank);
  return {widened(op, hx[0], input), has_cell ? widened(op, hx[1], input) : Tensor()};
}

CellState narrowed(const CellState& state, ScalarType dtype) {
  return {state.hidden.to(dtype), state.cell.defined() ? state.cell.to(dtype) : Tensor()};
}

CellState run_cell(const char* op, CellKind kind, const Tensor& input, TensorList hx,
                   const Tensor& w_ih, const Tensor& w_hh, ops::OptionalTensor b_ih,
                   ops::OptionalTensor b_hh) {
  check_rank(op, "input", input, 2);
  const CellState first = checked_state(op, kind, hx, 2, input);
  const auto wide = [&](ops::OptionalTensor operand) { return widened(op, operand, input); };
  const SweepResult result =
      ops::run_sweep(op, {kind, DimVector{input.size(0)}}, wide(input), first,
                     {wide(w_ih), wide(w_hh), wide(b_ih), wide(b_hh), {}});
  return narrowed(result.last, input.scalar_type());
}

struct Stack {
  const char* op;
  CellKind kind;
  TensorList hx;
  TensorList params;
  bool has_biases;
  int64_t layers;
  double dropout;
  bool train;
  bool bidirectional;
};

// The weights of each direction of each layer.
std::vector<CellWeights> checked_weights(const Stack& stack, const CellState& first,
                                         const Tensor& input) {
  const int64_t sweeps = first.hidden.size(0);
  const int64_t directions = stack.bidirectional ? 2 : 1;
  TORCH_CHECK(stack.layers > 0 && sweeps % directions == 0 && sweeps / directions == stack.layers &&
                  stack.hx.back().size(0) == sweeps,
              stack.op, ": expected a state for each of ", stack.layers, " layers in ", directions,
              " directions, got hx of sizes ", stack.hx[0].sizes(), " and ",
              stack.hx.back().sizes());
  const bool projects = first.cell.defined() && first.cell.size(2) != first.hidden.size(2);
  const int64_t each = (stack.has_biases ? 4 : 2) + (projects ? 1 : 0);
  const int64_t count = std::ssize(stack.params);
  TORCH_CHECK(count % each == 0 && count / each == sweeps, stack.op, ": expected ", each,
              " params for each of ", sweeps, " layers and directions, got ", count);
  const Tensor* next = stack.params.begin();
  const auto take = [&](bool is_present) {
    return is_present ? widened(stack.op, *next++, input) : Tensor();
  };
  std::vector<CellWeights> weights(sweeps);
  for (CellWeights& own : weights) {
    own = {take(true), take(true), take(stack.has_biases), take(stack.has_biases), take(projects)};
  }
  return weights;
}

SweepResult run_stack(const Stack& stack, const ops::Packed& input) {
  const CellState first = checked_state(stack.op, stack.kind, stack.hx, 3, input.rows);
  const std::vector<CellWeights> weights = checked_weights(stack, first, input.rows);
  const bool drops = stack.train && stack.layers > 1;
  TORCH_CHECK(!drops || (stack.dropout >= 0 && stack.dropout <= 1), stack.op,
              ": dropout probability has to be between 0 and 1, but got ", stack.dropout);
  const bool has_cell = first.cell.defined();
  // Each state is replaced as its sweep ends.
  std::vector<Tensor> hiddens = first.hidden.unbind(0);
  std::vector<Tensor> cells = has_cell ? first.cell.unbind(0) : std::vector<Tensor>(hiddens.size());
  Tensor rows = widened(stack.op, input.rows, input.rows);
  size_t index = 0;
  const auto sweep = [&](bool is_reversed) {
    const SweepResult result =
        ops::run_sweep(stack.op, {stack.kind, input.batch_sizes, is_reversed, /*is_layer=*/true},
                       rows, {hiddens[index], cells[index]}, weights[index]);
    hiddens[index] = result.last.hidden;
    cells[index++] = result.last.cell;
    return result.output;
  };
  for (int64_t layer = 0; layer < stack.layers; ++layer) {
    if (drops && layer > 0) rows = at::dropout(rows, stack.dropout, /*train=*/true);
    const Tensor forward = sweep(/*is_reversed=*/false);
    rows = stack.bidirectional ? at::cat({forward, sweep(/*is_reversed=*/true)}, 1) : forward;
  }
  const ScalarType dtype = input.rows.scalar_type();
  return {rows.to(dtype),
          narrowed({at::stack(hiddens), has_cell ? at::stack(cells) : Tensor()}, dtype)};
}

SweepResult run_packed(const Stack& stack, const Tensor& data, const Tensor& batch_sizes) {
  check_rank(stack.op, "data", data, 2);
  return run_stack(stack, ops::checked_packing(stack.op, data, batch_sizes));
}

SweepResult run_padded(const Stack& stack, const Tensor& input, bool batch_first) {
  check_rank(stack.op, "input", input, 3);
  const Tensor by_time = batch_first ? input.transpose(0, 1) : input;
  const int64_t steps = by_time.size(0);
  const int64_t batch = by_time.size(1);
  TORCH_CHECK(steps > 0, stack.op,
              ": Expected sequence length to be larger than 0, got input of sizes ", input.sizes());
  SweepResult result = run_stack(stack, {by_time.flatten(0, 1), DimVector(steps, batch)});
  result.output = result.output.unflatten(0, {steps, batch});
  if (batch_first) result.output = result.output.transpose(0, 1);
  return result;
}

std::tuple<Tensor, Tensor> with_hidden(const SweepResult& result) {
  return {result.output, result.last.hidden};
}

std::tuple<Tensor, Tensor, Tensor> with_both_states(const SweepResult& result) {
  return {result.output, result.last.hidden, result.last.cell};
}

}  // namespace

std::tuple<Tensor, Tensor> ops::lstm_cell(const Tensor& input, TensorList hx, const Tensor& w_ih,
                                          const Tensor& w_hh, const std::optional<Tensor>& b_ih,
                                          const std::optional<Tensor>& b_hh) {
  const CellState next = run_cell("lstm_cell", CellKind::kLstm, input, hx, w_ih, w_hh, b_ih, b_hh);
  return {next.hidden, next.cell};
}

Tensor ops::gru_cell(const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                     const std::optional<Tensor>& b_ih, const std::optional<Tensor>& b_hh) {
  Tensor next = run_cell("gru_cell", CellKind::kGru, input, hx, w_ih, w_hh, b_ih, b_hh).hidden;
  // As in libtorch, a column-major state stays so.
  const bool is_column_major = hx.stride(0) > 0 && hx.stride(0) < hx.stride(1);
  return is_column_major ? at::empty_like(hx).copy_(next) : next;
}

Tensor ops::rnn_tanh_cell(const Tensor& input, const Tensor& hx, const Tensor& w_ih,
                          const Tensor& w_hh, const std::optional<Tensor>& b_ih,
                          const std::optional<Tensor>& b_hh) {
  return run_cell("rnn_tanh_cell", CellKind::kTanh, input, hx, w_ih, w_hh, b_ih, b_hh).hidden;
}

Tensor ops::rnn_relu_cell(const Tensor& input, const Tensor& hx, const Tensor& w_ih,
                          const Tensor& w_hh, const std::optional<Tensor>& b_ih,
                          const std::optional<Tensor>& b_hh) {
  return run_cell("rnn_relu_cell", CellKind::kRelu, input, hx, w_ih, w_hh, b_ih, b_hh).hidden;
}

std::tuple<Tensor, Tensor, Tensor> ops::lstm(const Tensor& input, TensorList hx, TensorList params,
                                             bool has_biases, int64_t num_layers, double dropout,
                                             bool train, bool bidirectional, bool batch_first) {
  return with_both_states(run_padded(
      {"lstm", CellKind::kLstm, hx, params, has_biases, num_layers, dropout, train, bidirectional},
      input, batch_first));
}

std::tuple<Tensor, Tensor, Tensor> ops::lstm(const Tensor& data, const Tensor& batch_sizes,
                                             TensorList hx, TensorList params, bool has_biases,
                                             int64_t num_layers, double dropout, bool train,
                                             bool bidirectional) {
  return with_both_states(run_packed(
      {"lstm", CellKind::kLstm, hx, params, has_biases, num_layers, dropout, train, bidirectional},
      data, batch_sizes));
}

std::tuple<Tensor, Tensor> ops::gru(const Tensor& input, const Tensor& hx, TensorList params,
                                    bool has_biases, int64_t num_layers, double dropout, bool train,
                                    bool bidirectional, bool batch_first) {
  return with_hidden(run_padded(
      {"gru", CellKind::kGru, hx, params, has_biases, num_layers, dropout, train, bidirectional},
      input, batch_first));
}

std::tuple<Tensor, Tensor> ops::gru(const Tensor& data, const Tensor& batch_sizes, const Tensor& hx,
                                    TensorList params, bool has_biases, int64_t num_layers,
                                    double dropout, bool train, bool bidirectional) {
  return with_hidden(run_packed(
      {"gru", CellKind::kGru, hx, params, has_biases, num_layers, dropout, train, bidirectional},
      data, batch_sizes));
}

std::tuple<Tensor, Tensor> ops::rnn_tanh(const Tensor& input, const Tensor& hx, TensorList params,
                                         bool has_biases, int64_t num_layers, double dropout,
                                         bool train, bool bidirectional, bool batch_first) {
  return with_hidden(run_padded({"rnn_tanh", CellKind::kTanh, hx, params, has_biases, num_layers,
                                 dropout, train, bidirectional},
                                input, batch_first));
}

std::tuple<Tensor, Tensor> ops::rnn_tanh(const Tensor& data, const Tensor& batch_sizes,
                                         const Tensor& hx, TensorList params, bool has_biases,
                                         int64_t num_layers, double dropout, bool train,
                                         bool bidirectional) {
  return with_hidden(run_packed({"rnn_tanh", CellKind::kTanh, hx, params, has_biases, num_layers,
                                 dropout, train, bidirectional},
                                data, batch_sizes));
}

std::tuple<Tensor, Tensor> ops::rnn_relu(const Tensor& input, const Tensor& hx, TensorList params,
                                         bool has_biases, int64_t num_layers, double dropout,
                                         bool train, bool bidirectional, bool batch_first) {
  return with_hidden(run_padded({"rnn_relu", CellKind::kRelu, hx, params, has_biases, num_layers,
                                 dropout, train, bidirectional},
                                input, batch_first));
}

std::tuple<Tensor, Tensor> ops::rnn_relu(const Tensor& data, const Tensor& batch_sizes,
                                         const Tensor& hx, TensorList params, bool has_biases,
                                         int64_t num_layers, double dropout, bool train,
                                         bool bidirectional) {
  return with_hidden(run_packed({"rnn_relu", CellKind::kRelu, hx, params, has_biases, num_layers,
                                 dropout, train, bidirectional},
                                data, batch_sizes));
}

}  // namespace at
