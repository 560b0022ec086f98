// Which elements share their statistics. Every normalisation sees its input as
// [batch, groups, channels / groups, spatial], with one weight and one bias per channel:
//
//   batch norm      a group per channel, across the batch
//   instance norm   a group per channel, within each sample
//   group norm      any groups, within each sample
//   layer, RMS      one group and no spatial extent, within each sample
#pragma once

#include <cstdint>

namespace at::cpu {

enum class Statistics : uint8_t {
  kPerSample,
  kAcrossBatch,
  // One per channel, and not derived from the input.
  kGiven,
};

struct Grouping {
  int64_t batch;
  int64_t groups;
  int64_t channels;
  int64_t spatial;
  Statistics statistics;
  bool is_channels_last = false;

  // How many sets of statistics, one per group, there are.
  int64_t samples() const { return statistics == Statistics::kPerSample ? batch : 1; }
  bool is_rows() const {
    return statistics == Statistics::kPerSample && groups == 1 && spatial == 1;
  }
};

}  // namespace at::cpu
