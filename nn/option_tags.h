// The tags that options take, such as torch::kSum. Each has a type of its own, so that an option
// lists the tags that it accepts in a std::variant, and any other fails to compile.
#pragma once

#include <string>
#include <variant>

namespace torch {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TAPER_OPTION_TAG(tag)                  \
  namespace enumtype {                         \
  struct tag {                                 \
    static constexpr const char* kName = #tag; \
  };                                           \
  }                                            \
  inline constexpr enumtype::tag tag
// NOLINTEND(bugprone-macro-parentheses)

// Reductions.
TAPER_OPTION_TAG(kNone);
TAPER_OPTION_TAG(kMean);
TAPER_OPTION_TAG(kSum);
TAPER_OPTION_TAG(kBatchMean);
TAPER_OPTION_TAG(kMax);

// Padding.
TAPER_OPTION_TAG(kZeros);
TAPER_OPTION_TAG(kConstant);
TAPER_OPTION_TAG(kReflect);
TAPER_OPTION_TAG(kReplicate);
TAPER_OPTION_TAG(kCircular);
TAPER_OPTION_TAG(kBorder);
TAPER_OPTION_TAG(kReflection);
TAPER_OPTION_TAG(kSame);
TAPER_OPTION_TAG(kValid);

// Interpolation.
TAPER_OPTION_TAG(kNearest);
TAPER_OPTION_TAG(kNearestExact);
TAPER_OPTION_TAG(kLinear);
TAPER_OPTION_TAG(kBilinear);
TAPER_OPTION_TAG(kBicubic);
TAPER_OPTION_TAG(kTrilinear);
TAPER_OPTION_TAG(kArea);

// Initialisers and activations, which also use kLinear.
TAPER_OPTION_TAG(kFanIn);
TAPER_OPTION_TAG(kFanOut);
TAPER_OPTION_TAG(kConv1D);
TAPER_OPTION_TAG(kConv2D);
TAPER_OPTION_TAG(kConv3D);
TAPER_OPTION_TAG(kConvTranspose1D);
TAPER_OPTION_TAG(kConvTranspose2D);
TAPER_OPTION_TAG(kConvTranspose3D);
TAPER_OPTION_TAG(kSigmoid);
TAPER_OPTION_TAG(kTanh);
TAPER_OPTION_TAG(kReLU);
TAPER_OPTION_TAG(kLeakyReLU);
TAPER_OPTION_TAG(kGELU);
TAPER_OPTION_TAG(kSiLU);
TAPER_OPTION_TAG(kMish);

// Recurrent layers.
TAPER_OPTION_TAG(kRNN_TANH);
TAPER_OPTION_TAG(kRNN_RELU);
TAPER_OPTION_TAG(kLSTM);
TAPER_OPTION_TAG(kGRU);

#undef TAPER_OPTION_TAG

namespace enumtype {

// "kSum" for a variant that holds torch::kSum.
template <typename... Tags>
std::string get_enum_name(const std::variant<Tags...>& tag) {
  constexpr const char* kNames[] = {Tags::kName...};
  return kNames[tag.index()];
}

}  // namespace enumtype
}  // namespace torch
