#include "aten/autograd_interface.h"

namespace at::detail {

const char* describe_restricted_view(const Tensor& view) {
  using enum c10::detail::ViewKind;
  switch (view.unsafeGetTensorImpl()->view_kind()) {
    case kOneOfMany:
      return "this view is the output of a function that returns multiple views";
    case kFromCustomFunction:
      return "this view was created inside a custom Function";
    case kMadeWithoutGrad:
      return "this view was created in no_grad mode";
    case kMadeInInferenceMode:
      return "this view was created in inference mode";
    case kPlain:
      break;
  }
  return "this is a view";
}

}  // namespace at::detail
