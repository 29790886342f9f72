#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/hmm/segment.hpp"

namespace dnadice::hmm {

/// The best path through one chain in which every run of a label has a least length. It takes any
/// scores, a letter at a time, and keeps only the runs that may still be on the best path.
///
/// A path joins a label's states only once its run there is long enough. It gets there through the
/// product of the last few matrices within the label, which a sliding window keeps up to date, so
/// the time does not grow with the lengths.
class segment_search {
 public:
  /// `labels` has each state's label, and `shortest` each label's least length.
  segment_search(const std::vector<std::size_t>& labels, std::span<const std::uint64_t> shortest,
                 const contig& chain);

  /// Takes the score of each move to the next letter, row by row. A chain starts from row 0.
  void step(std::span<const double> edges);
  /// The runs of the best path, or none if no path has runs that are long enough.
  std::vector<segment> finish() const;

 private:
  static constexpr std::size_t none = SIZE_MAX;

  struct run {
    std::uint64_t start;
    std::size_t label;
    std::size_t before;
  };
  struct path {
    double score;
    std::size_t last_run;
  };
  struct label_states {
    std::vector<std::size_t> own;
    std::vector<std::size_t> others;
    std::size_t delay;  ///< Letters between a run's first, and the one that makes it long enough.
    std::size_t slot = 0;  ///< The position, modulo `delay`.
    /// For each of the last `delay` letters: the paths that enter there, and its matrix. Those from
    /// before the last multiple of `delay` hold their product up to there.
    std::vector<path> entering;
    std::vector<double> matrices;
    std::vector<double> recent;  ///< The product since that multiple.
  };

  template <std::size_t Size>
  void step_label(std::size_t label, std::span<const double> edges);
  void slide_window(label_states& group, auto own, std::span<const double> edges);
  void collect_garbage();

  contig chain_;
  std::uint64_t position_ = 0;
  std::vector<label_states> groups_;
  std::vector<path> paths_;  ///< The best to each state, among those whose last run is long enough.
  std::vector<run> runs_;
  std::size_t run_limit_ = 1 << 14;
  std::vector<path> next_, arriving_, spare_paths_;
  std::vector<double> spare_row_;
};

}  // namespace dnadice::hmm
