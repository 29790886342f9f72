#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/semiring/argmax.hpp"

namespace dnadice::hmm {

/// The runs of the paths that a search still holds. A path is known by the number of its last run.
class run_list {
 public:
  static constexpr std::size_t none = argmax::none;
  struct run {
    std::uint64_t start;  ///< Letters of the chain before it.
    std::size_t tag;
    std::size_t before;
  };
  /// Shows its argument every path that the search holds.
  using root_finder = std::function<void(const std::function<void(std::size_t&)>&)>;

  /// Returns the run's number, which the next takes over unless it is `kept`.
  std::size_t add(const run& own, bool kept = true) {
    if (count_ == runs_.size()) runs_.resize(2 * count_ + 16);
    runs_[count_] = own;
    const std::size_t number = count_;
    count_ += kept ? 1 : 0;
    return number;
  }
  bool is_crowded() const { return count_ >= limit_; }
  /// Drops the runs of no path, and renumbers the others.
  void collect_garbage(const root_finder& for_roots);

  std::vector<segment> segments(const tags& all, const contig& chain, std::size_t last) const;

 private:
  static constexpr std::size_t least_limit = 1 << 14;

  std::vector<run> runs_;
  std::size_t count_ = 0;
  std::size_t limit_ = least_limit;
};

}  // namespace dnadice::hmm
