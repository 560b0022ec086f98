#include "aten/ops/matmul/einsum_equation.h"

#include <algorithm>
#include <string>

#include "c10/error.h"

namespace at::ops {
namespace {

// A name is a letter, or -i for the i-th dim from the right of an ellipsis.
using Names = DimVector;

constexpr std::string_view kEllipsis = "...";

// The subscripts of one operand, or of the result.
class Term {
 public:
  Term(std::string_view text, std::string_view equation) {
    for (size_t at = 0; at < text.size(); ++at) {
      const char letter = text[at];
      if (!has_ellipsis() && text.substr(at).starts_with(kEllipsis)) {
        ellipsis_at_ = letter_count();
        at += kEllipsis.size() - 1;
      } else if (letter != ' ') {
        TORCH_CHECK((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'),
                    "einsum: subscripts must be letters, with at most one ellipsis, got '", text,
                    "' in '", equation, "'");
        letters_.push_back(letter);
      }
    }
  }

  bool has_ellipsis() const { return ellipsis_at_ >= 0; }
  int64_t letter_count() const { return std::ssize(letters_); }

  Names names(int64_t ellipsis_rank) const {
    Names names = letters_;
    for (int64_t i = 1; has_ellipsis() && i <= ellipsis_rank; ++i) {
      names.insert(names.begin() + ellipsis_at_, -i);
    }
    return names;
  }

 private:
  Names letters_;
  int64_t ellipsis_at_ = -1;
};

std::string spell(int64_t name) {
  return name < 0 ? std::string(kEllipsis) : std::string(1, static_cast<char>(name));
}

std::vector<Names> name_operands(std::string_view inputs, std::string_view equation,
                                 TensorList operands) {
  const int64_t terms = std::ranges::count(inputs, ',') + 1;
  TORCH_CHECK(terms == std::ssize(operands), "einsum: '", equation, "' has ", terms,
              " operands, but ", operands.size(), " were provided");
  std::vector<Names> names;
  for (const Tensor& operand : operands) {
    const std::string_view text = inputs.substr(0, inputs.find(','));
    inputs.remove_prefix(std::min(text.size() + 1, inputs.size()));
    const Term term(text, equation);
    const int64_t unnamed = operand.dim() - term.letter_count();
    TORCH_CHECK(term.has_ellipsis() ? unnamed >= 0 : unnamed == 0, "einsum: the subscripts '", text,
                "' do not match operand ", names.size(), " of sizes ", operand.sizes());
    names.push_back(term.names(unnamed));
  }
  return names;
}

// The names that the operands use, repeats included, with an ellipsis first and letters in order.
Names sorted_uses(const std::vector<Names>& operands) {
  Names uses;
  for (const Names& names : operands) uses.append(names.begin(), names.end());
  std::ranges::sort(uses);
  return uses;
}

bool contains(const Names& names, int64_t name) { return std::ranges::count(names, name) > 0; }

Names implicit_output(const Names& uses) {
  Names output;
  for (const int64_t name : uses) {
    if (name < 0 ? !contains(output, name) : std::ranges::count(uses, name) == 1) {
      output.push_back(name);
    }
  }
  return output;
}

Names explicit_output(std::string_view text, std::string_view equation, const Names& uses) {
  const int64_t ellipsis_rank = uses.empty() ? 0 : std::max<int64_t>(-uses[0], 0);
  Names output = Term(text, equation).names(ellipsis_rank);
  for (const int64_t name : output) {
    TORCH_CHECK(contains(uses, name), "einsum: output subscript ", spell(name),
                " appears in no operand of '", equation, "'");
    TORCH_CHECK(std::ranges::count(output, name) == 1, "einsum: output subscript ", spell(name),
                " appears more than once in '", equation, "'");
  }
  return output;
}

void check_sizes(const EinsumLabels& labels, const Names& names, TensorList operands) {
  DimVector sizes(labels.count, 1);
  for (size_t i = 0; i < operands.size(); ++i) {
    const DimVector& own = labels.of_operands[i];
    for (size_t dim = 0; dim < own.size(); ++dim) {
      const int64_t label = own[dim];
      const int64_t size = operands[i].size(dim);
      TORCH_CHECK(size == operands[i].size(std::ranges::find(own, label) - own.begin()),
                  "einsum: subscript ", spell(names[label]), " is repeated for operand ", i,
                  " of sizes ", operands[i].sizes(), ", but those sizes differ");
      TORCH_CHECK(size == 1 || sizes[label] == 1 || size == sizes[label], "einsum: subscript ",
                  spell(names[label]), " has size ", size, " for operand ", i,
                  ", which does not broadcast with its earlier size ", sizes[label]);
      if (size != 1) sizes[label] = size;
    }
  }
}

}  // namespace

EinsumLabels label_dims(std::string_view equation, TensorList operands) {
  const size_t arrow = equation.find("->");
  EinsumLabels labels;
  labels.of_operands = name_operands(equation.substr(0, arrow), equation, operands);
  const Names uses = sorted_uses(labels.of_operands);
  Names names = arrow == std::string_view::npos
                    ? implicit_output(uses)
                    : explicit_output(equation.substr(arrow + 2), equation, uses);
  labels.output_rank = std::ssize(names);
  for (const int64_t name : uses) {
    if (!contains(names, name)) names.push_back(name);
  }
  labels.count = std::ssize(names);
  for (DimVector& operand : labels.of_operands) {
    for (int64_t& name : operand) name = std::ranges::find(names, name) - names.begin();
  }
  check_sizes(labels, names, operands);
  return labels;
}

}  // namespace at::ops
