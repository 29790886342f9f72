#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

void segment_joiner::add(std::span<const segment> batch) {
  if (batch.empty()) return;
  extend(held_, batch.front(), bin_);
  if (batch.size() > 1) {
    sink_(held_);
    sink_(batch.subspan(1, batch.size() - 2));
    held_.assign(1, batch.back());
  } else if (held_.size() > 1) {
    sink_(std::span(held_).first(1));
    held_.erase(held_.begin());
  }
}

void segment_joiner::finish() {
  sink_(held_);
  held_.clear();
}

}  // namespace dnadice::hmm
