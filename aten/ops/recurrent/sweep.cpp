#include "aten/ops/recurrent/sweep.h"

#include <algorithm>
#include <vector>

#include "aten/generated/recurrent_ops.h"
#include "aten/ops/recurrent/fused_lstm.h"
#include "aten/ops/recurrent/layer_products.h"
#include "c10/function_ref.h"

namespace at::ops {
namespace {

// The positions of the node's inputs. It saves them in this order, and then each step's tensors,
// or a fused LSTM's tape.
enum Operand : uint8_t {
  kInput,
  kHidden,
  kCell,
  kInputWeight,
  kHiddenWeight,
  kInputBias,
  kHiddenBias,
  kProjection,
  kOperandCount,
};

void check_sizes(const char* op, const char* name, const Tensor& tensor, IntArrayRef sizes) {
  TORCH_CHECK(!tensor.defined() || tensor.sizes() == sizes, op, ": expected ", name, " of sizes ",
              sizes, ", got ", tensor.sizes());
}

void check_operands(const char* op, const Sweep& sweep, const Tensor& input, const CellState& first,
                    const CellWeights& weights) {
  const int64_t batch = sweep.batch_sizes[0];
  const int64_t outputs = first.hidden.size(1);
  const int64_t units = weights.projection.defined() ? first.cell.size(1) : outputs;
  const int64_t gates = c10::detail::checked_numel({gate_count(sweep.kind), units});
  check_sizes(op, "a hidden state", first.hidden, {batch, outputs});
  check_sizes(op, "a cell state", first.cell, {batch, units});
  check_sizes(op, "w_ih", weights.input, {gates, input.size(1)});
  check_sizes(op, "w_hh", weights.hidden, {gates, outputs});
  check_sizes(op, "b_ih", weights.input_bias, {gates});
  check_sizes(op, "b_hh", weights.hidden_bias, {gates});
  check_sizes(op, "w_hr", weights.projection, {outputs, units});
}

// A state, or its gradient, on its way through steps whose batch only grows or only shrinks. Rows
// join with their initial values, and keep their last ones when they leave.
class Carried {
 public:
  explicit Carried(const Tensor& initial)
      : initial_(initial.defined() ? initial.contiguous() : initial) {}

  // Undefined if the initial value is.
  Tensor take(int64_t rows) {
    if (!initial_.defined()) return {};
    if (!current_.defined()) return initial_.narrow(0, 0, rows);
    const int64_t held = current_.size(0);
    if (rows == held) return current_;
    if (rows > held) return at::cat({current_, initial_.narrow(0, held, rows - held)});
    finished_.push_back(current_.narrow(0, rows, held - rows));
    return current_.narrow(0, 0, rows);
  }

  void put(const Tensor& rows) { current_ = rows; }

  // All rows, in a new tensor.
  Tensor finish() {
    if (!initial_.defined()) return {};
    finished_.push_back(current_);
    std::ranges::reverse(finished_);
    return at::cat(finished_);
  }

 private:
  Tensor initial_;
  Tensor current_;
  std::vector<Tensor> finished_;
};

// Products read a column-major weight where it lies, and would otherwise transpose it at each step.
Tensor laid_out_for_steps(const Tensor& weight, const Sweep& sweep) {
  constexpr size_t kStepsThatRepayACopy = 8;
  if (sweep.batch_sizes.size() < kStepsThatRepayACopy) return weight;
  return weight.t().contiguous().t();
}

// Fills `steps`, by time, unless it is null.
SweepResult run_steps(const Sweep& sweep, const Tensor& input, const CellState& first,
                      const CellWeights& weights, std::vector<CellStep>* steps) {
  const size_t count = sweep.batch_sizes.size();
  const std::vector<Tensor> input_gates =
      at::linear(input, weights.input, weights.input_bias).split_with_sizes(sweep.batch_sizes);
  const Tensor hidden_weight = laid_out_for_steps(weights.hidden, sweep);
  std::vector<Tensor> outputs(count);
  if (steps != nullptr) steps->resize(count);
  Carried hidden(first.hidden);
  Carried cell(first.cell);
  for (size_t i = 0; i < count; ++i) {
    const size_t time = sweep.is_reversed ? count - 1 - i : i;
    const int64_t rows = sweep.batch_sizes[time];
    const CellState before{hidden.take(rows), cell.take(rows)};
    CellStep step =
        advance_cell(sweep.kind, input_gates[time],
                     at::linear(before.hidden, hidden_weight, weights.hidden_bias), before);
    outputs[time] =
        weights.projection.defined() ? at::linear(step.output, weights.projection) : step.output;
    hidden.put(outputs[time]);
    cell.put(step.inner);
    if (steps != nullptr) (*steps)[time] = std::move(step);
  }
  return {at::cat(outputs), {hidden.finish(), cell.finish()}};
}

// Joins one tensor from each time step.
template <typename Select>
Tensor join(size_t count, const Select& select) {
  if (count == 1) return select(0);
  std::vector<Tensor> pieces(count);
  for (size_t time = 0; time < count; ++time) pieces[time] = select(time);
  return at::cat(pieces);
}

// From the gradients of all steps' gates. `states` gives the hidden state before each.
void set_product_gradients(Backward& node, const Tensor& input, const CellWeights& weights,
                           const Tensor& input_gates, const Tensor& hidden_gates,
                           c10::function_ref<Tensor()> states) {
  if (node.needs(kInput)) node.set(kInput, input_gates.mm(weights.input));
  if (node.needs(kInputWeight)) node.set(kInputWeight, input_gates.t().mm(input));
  if (node.needs(kHiddenWeight)) node.set(kHiddenWeight, hidden_gates.t().mm(states()));
  const Tensor of_bias = node.needs(kInputBias) ? input_gates.sum(0) : Tensor();
  node.set(kInputBias, of_bias);
  if (node.needs(kHiddenBias)) {
    node.set(kHiddenBias, of_bias.defined() && hidden_gates.is_same(input_gates)
                              ? of_bias
                              : hidden_gates.sum(0));
  }
}

void set_gradients(Backward& node, const Sweep& sweep, const Tensor& input,
                   const CellWeights& weights, const std::vector<CellStep>& steps) {
  const size_t count = steps.size();
  // Each becomes the whole gradient of its step's output.
  std::vector<Tensor> of_outputs = node.grad_or_zeros(0).split_with_sizes(sweep.batch_sizes);
  std::vector<CellGradients> of_steps(count);
  Carried hidden(node.grad_or_zeros(1));
  Carried cell(sweep.kind == CellKind::kLstm ? node.grad_or_zeros(2) : Tensor());
  for (size_t i = 0; i < count; ++i) {
    const size_t time = sweep.is_reversed ? i : count - 1 - i;
    const int64_t rows = sweep.batch_sizes[time];
    Tensor& total = of_outputs[time];
    total = (hidden.take(rows) + total).contiguous();
    CellGradients& own = of_steps[time];
    own = cell_gradients(
        sweep.kind, steps[time],
        {weights.projection.defined() ? total.mm(weights.projection) : total, cell.take(rows)});
    if (i + 1 < count || node.needs(kHidden)) {
      hidden.put(own.before.hidden.defined()
                     ? at::addmm(own.before.hidden, own.hidden_gates, weights.hidden)
                     : own.hidden_gates.mm(weights.hidden));
    }
    cell.put(own.before.cell);
    own.before = {};
    if (!node.needs(kProjection)) total = Tensor();
  }

  const Tensor input_gates = join(count, [&](size_t time) { return of_steps[time].input_gates; });
  const Tensor hidden_gates =
      sweep.kind == CellKind::kGru
          ? join(count, [&](size_t time) { return of_steps[time].hidden_gates; })
          : input_gates;
  if (node.needs(kHidden)) node.set(kHidden, hidden.finish());
  if (node.needs(kCell)) node.set(kCell, cell.finish());
  set_product_gradients(node, input, weights, input_gates, hidden_gates, [&] {
    return join(count, [&](size_t time) { return steps[time].before.hidden; });
  });
  if (node.needs(kProjection)) {
    const Tensor unprojected = join(count, [&](size_t time) { return steps[time].output; });
    node.set(kProjection, at::cat(of_outputs).t().mm(unprojected));
  }
}

auto tensors_of(CellStep& step) {
  return std::array{&step.before.hidden, &step.before.cell, &step.gates, &step.inner, &step.output};
}

auto tensors_of(LstmTape& tape) {
  return std::array{&tape.gates, &tape.squashed, &tape.before.hidden, &tape.before.cell};
}

void set_fused_gradients(Backward& node, const Sweep& sweep, const Tensor& input,
                         const CellWeights& weights) {
  LstmTape tape;
  size_t index = kOperandCount;
  for (Tensor* tensor : tensors_of(tape)) *tensor = node.saved(index++);
  const CellGradients grads =
      fused_lstm_gradients(sweep, tape, weights.hidden,
                           {node.grad_or_zeros(0), {node.grad_or_zeros(1), node.grad_or_zeros(2)}});
  node.set(kHidden, grads.before.hidden);
  node.set(kCell, grads.before.cell);
  set_product_gradients(node, input, weights, grads.input_gates, grads.hidden_gates,
                        [&] { return tape.before.hidden; });
}

void differentiate(Backward& node, const Sweep& sweep, bool is_fused) {
  const Tensor input = node.saved(kInput);
  const CellWeights weights{node.saved(kInputWeight), node.saved(kHiddenWeight),
                            node.saved(kInputBias), node.saved(kHiddenBias),
                            node.saved(kProjection)};
  // Not before: in a checkpoint, the first saved tensor runs the other layers again.
  const LayerProducts products(sweep.is_layer);
  std::vector<CellStep> steps(sweep.batch_sizes.size());
  if (c10::detail::records_history()) {
    // The saved steps have no history, which a second derivative needs.
    run_steps(sweep, input, {node.saved(kHidden), node.saved(kCell)}, weights, &steps);
  } else if (is_fused) {
    return set_fused_gradients(node, sweep, input, weights);
  } else {
    size_t index = kOperandCount;
    for (CellStep& step : steps) {
      for (Tensor* tensor : tensors_of(step)) *tensor = node.saved(index++);
    }
  }
  set_gradients(node, sweep, input, weights, steps);
}

}  // namespace

SweepResult run_sweep(const char* op, const Sweep& sweep, const Tensor& input,
                      const CellState& first, const CellWeights& weights) {
  check_operands(op, sweep, input, first, weights);
  const std::vector<Tensor> operands{
      input,          first.hidden,       first.cell,          weights.input,
      weights.hidden, weights.input_bias, weights.hidden_bias, weights.projection};
  const bool is_recorded = needs_grad(TensorList(operands));
  std::vector<CellStep> steps;
  LstmTape tape;
  const bool is_fused = suits_fused_lstm(sweep, first, weights);
  SweepResult result;
  {
    const c10::NoGradGuard fused;
    const LayerProducts products(sweep.is_layer);
    const CellState detached{first.hidden.detach(),
                             first.cell.defined() ? first.cell.detach() : Tensor()};
    result = is_fused ? run_fused_lstm(sweep, input, detached, weights, tape)
                      : run_steps(sweep, input, detached, weights, is_recorded ? &steps : nullptr);
  }
  if (!is_recorded) return result;

  std::vector<ToSave> saved;
  saved.reserve(operands.size() + steps.size());
  for (const Tensor& operand : operands) saved.push_back({&operand});
  if (is_fused) {
    for (const Tensor* tensor : tensors_of(tape)) saved.push_back({tensor});
  }
  for (CellStep& step : steps) {
    for (const Tensor* tensor : tensors_of(step)) saved.push_back({tensor});
  }
  record_joint("RecurrentBackward0", {result.output, result.last.hidden, result.last.cell},
               operands, ArrayRef<ToSave>(saved),
               [sweep, is_fused](Backward& node) { differentiate(node, sweep, is_fused); });
  return result;
}

}  // namespace at::ops
