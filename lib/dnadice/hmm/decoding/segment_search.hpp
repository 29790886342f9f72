#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/kernel/sparse/edge_walk.hpp"
#include "dnadice/semiring/argmax.hpp"

namespace dnadice::hmm {

/// An automaton's moves, sorted into those that go on with a run of a tag and those that begin one.
struct run_moves {
  struct arc {
    std::size_t from;
    double weight;
  };
  struct state_moves {
    std::size_t state;
    double start;
    double finish = 0;
    double loop = -HUGE_VAL;
    std::vector<arc> entering = {};
    std::vector<arc> staying = {};
    std::vector<arc> inner = {};  ///< Those of `staying`, from places among the tag's states.
  };
  struct tag_moves {
    std::uint64_t shortest;
    std::vector<state_moves> states = {};
    std::size_t inner_count = 0;
  };

  /// `shortest` has each label's least length, or is empty.
  run_moves(const automaton& moves, const tags& all, std::span<const std::uint64_t> shortest);

  const tags& all;
  std::vector<tag_moves> of_tags;
  std::vector<state_moves> silent;

 private:
  void stay_through_silent_states(tag_moves& tag) const;
};

/// The best path through one chain in which every run of a tag has a least length. It takes any
/// scores, a letter at a time, and keeps only the runs that may still be on the best path.
///
/// A path joins a tag's states only once its run there is long enough. A tag with few states gets
/// it there through the product of its last few matrices, which a sliding window keeps up to date,
/// so the time does not grow with the length. One with many keeps, for each state, the young runs
/// that no older one beats.
class segment_search {
 public:
  segment_search(const run_moves& moves, const contig& chain);

  /// Takes a row for each of the next letters: what each state scores there.
  void add(std::span<const double> rows);
  /// The runs of the best path, or none if no path has runs that are long enough.
  std::vector<segment> finish() const;

 private:
  static constexpr std::size_t none = argmax::none;

  struct run {
    std::uint64_t start;
    std::size_t tag;
    std::size_t before;
  };
  using path = argmax::value;
  struct young_run {
    std::uint64_t start;
    path own;
  };
  struct waiting_runs {
    std::size_t delay;  ///< Letters between a run's first, and the one that makes it long enough.
    std::size_t slot = 0;  ///< The position, modulo `delay`.
    /// For each of the last `delay` letters: the paths that enter there, and its matrix. Those from
    /// before the last multiple of `delay` hold their product up to there.
    std::vector<path> entering;
    std::vector<double> matrices;
    std::vector<double> recent;  ///< The product since that multiple.
    /// In their place, for each state: runs that ascend in both start and score.
    std::vector<std::vector<young_run>> young, older;
  };

  void add_batch(const double* rows, std::size_t letters);
  void step_single(std::size_t tag, const double* scores);
  void leave_window(std::size_t tag, const double* rows, std::size_t letters);
  void enter_window(std::size_t tag, const double* rows, std::size_t letters);
  void step_tag(std::size_t tag, const double* scores);
  void slide_window(waiting_runs& waiting, std::span<const run_moves::state_moves> states,
                    const double* scores);
  void settle(std::size_t tag, std::size_t state, path staying, path arriving);
  path age_runs(waiting_runs& waiting, std::size_t place, const run_moves::state_moves& own,
                double score, path entering);
  void collect_garbage();

  const run_moves* moves_;
  contig chain_;
  std::uint64_t position_ = 0;
  std::vector<waiting_runs> waiting_;
  std::size_t states_;
  /// Tags that take a batch of letters at once, and those that take them one by one.
  std::vector<std::size_t> batched_, stepped_;
  /// The best path to each state, among those whose last run is long enough: a row before a batch,
  /// and one after each of its letters.
  std::vector<path> history_;
  const path* paths_ = nullptr;  ///< The row before the letter at `position_`.
  path* next_ = nullptr;
  std::vector<run> runs_;
  std::size_t run_count_ = 0;
  std::vector<path> arriving_, spare_paths_;
  std::vector<double> spare_row_;
  std::vector<young_run> merged_;
};

}  // namespace dnadice::hmm
