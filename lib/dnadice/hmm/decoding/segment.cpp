#include "dnadice/hmm/segment.hpp"

#include <bit>
#include <cstring>

namespace dnadice::hmm {
namespace {

/// Where the run that begins at `start` ends, found eight labels at a time.
std::size_t end_of_run(std::span<const std::uint8_t> labels, std::size_t start) {
  const std::uint64_t same = labels[start] * 0x0101010101010101U;
  std::size_t end = start + 1;
  for (std::uint64_t eight = 0; end + sizeof eight <= labels.size(); end += sizeof eight) {
    std::memcpy(&eight, &labels[end], sizeof eight);
    if (eight != same) return end + std::countr_zero(eight ^ same) / 8;
  }
  while (end < labels.size() && labels[end] == labels[start]) ++end;
  return end;
}

}  // namespace

void extend(std::vector<segment>& segments, const contig& chain, std::uint64_t first,
            std::span<const std::uint8_t> labels) {
  const std::uint64_t origin = chain.start + first - chain.first;
  for (std::size_t start = 0, end = 0; start < labels.size(); start = end) {
    end = end_of_run(labels, start);
    extend(segments, {chain.record, origin + start, origin + end, labels[start]});
  }
}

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
