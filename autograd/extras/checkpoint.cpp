#include "autograd/extras/checkpoint.h"

#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "aten/random.h"
#include "autograd/history.h"

namespace torch::autograd {
namespace {

using at::Tensor;
using c10::intrusive_ptr;

// Enough of a saved tensor to notice that the second run differs from the first.
struct Fingerprint {
  explicit Fingerprint(const Tensor& tensor)
      : sizes(tensor.sizes()), dtype(tensor.scalar_type()), version(tensor._version()) {}
  bool operator==(const Fingerprint& other) const = default;

  c10::DimVector sizes;
  c10::ScalarType dtype;
  int64_t version;
};

// Notes where the second run keeps each tensor that the first one dropped.
struct Collector final : detail::SaveObserver {
  void on_save(Node& node, size_t index, detail::SavedTensor& saved) override {
    places.emplace_back(intrusive_ptr<Node>::reclaim_copy(&node), index);
    fingerprints.emplace_back(saved.tensor());
  }

  std::vector<std::pair<intrusive_ptr<Node>, size_t>> places;
  std::vector<Fingerprint> fingerprints;
};

// One call of checkpoint(), and all that is needed to repeat it.
class Segment final : public c10::intrusive_ptr_target {
 public:
  Segment(detail::TensorFunction function, const variable_list& inputs)
      : function_(std::move(function)), inputs_(inputs) {
    for (const Tensor& input : inputs) input_versions_.push_back(input._version());
  }

  variable_list run() const { return function_(inputs_); }

  size_t expect(const Tensor& saved) {
    fingerprints_.emplace_back(saved);
    return fingerprints_.size() - 1;
  }

  // Each tensor is handed out once, so that the pass frees them as it goes.
  Tensor take(size_t position) {
    const std::lock_guard lock(mutex_);
    if (recomputed_.empty() || !recomputed_[position].defined()) recompute();
    return std::move(recomputed_[position]);
  }

 private:
  void recompute() {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      TORCH_CHECK(inputs_[i]._version() == input_versions_[i], "checkpoint: input ", i,
                  " has been modified by an inplace operation");
    }
    const at::Generator& generator = at::detail::getDefaultCPUGenerator();
    const absl::Cleanup restore = [&, state = generator.get_state()] {
      generator.set_state(state);
    };
    generator.set_state(random_state_);

    Collector collector;
    {
      const c10::AutoGradMode grad_mode(true);
      run();
    }
    TORCH_CHECK(
        collector.fingerprints == fingerprints_,
        "checkpoint: the function computed something else the second time, or a tensor that "
        "it uses has been modified by an inplace operation");
    recomputed_.clear();
    for (const auto& [node, index] : collector.places) {
      recomputed_.push_back(node->unpack_saved(index).detach());
    }
  }

  detail::TensorFunction function_;
  variable_list inputs_;
  std::vector<int64_t> input_versions_;
  Tensor random_state_ = at::detail::getDefaultCPUGenerator().get_state();
  std::vector<Fingerprint> fingerprints_;
  std::mutex mutex_;
  variable_list recomputed_;
};

class DroppedTensor final : public detail::DeferredTensor {
 public:
  DroppedTensor(intrusive_ptr<Segment> segment, const Tensor& tensor)
      : segment_(std::move(segment)),
        position_(segment_->expect(tensor)),
        origin_(detail::gradient_edge(tensor)) {}

  Tensor load() override {
    Tensor tensor = segment_->take(position_);
    if (origin_.is_valid() && c10::detail::records_history()) detail::set_history(tensor, origin_);
    return tensor;
  }

 private:
  intrusive_ptr<Segment> segment_;
  size_t position_;
  Edge origin_;
};

struct Dropper final : detail::SaveObserver {
  void on_save(Node& /*node*/, size_t /*index*/, detail::SavedTensor& saved) override {
    saved.defer_to(c10::make_intrusive<DroppedTensor>(segment, saved.tensor()));
  }

  intrusive_ptr<Segment> segment;
};

}  // namespace

variable_list checkpoint(detail::TensorFunction function, const variable_list& inputs) {
  if (!c10::detail::records_history()) return function(inputs);
  Dropper dropper;
  dropper.segment = c10::make_intrusive<Segment>(std::move(function), inputs);
  return dropper.segment->run();
}

}  // namespace torch::autograd
