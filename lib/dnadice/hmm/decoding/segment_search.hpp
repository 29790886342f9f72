#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dnadice/hmm/decoding/tags.hpp"
#include "dnadice/kernel/automaton.hpp"

namespace dnadice::hmm {

/// An automaton's moves, sorted into those that go on with a run of a tag and those that begin one.
struct run_moves {
  struct arc {
    std::size_t from;
    double weight;
  };
  struct state_moves {
    std::size_t state;
    double start = -HUGE_VAL;
    double finish = -HUGE_VAL;
    std::vector<arc> entering = {};
    std::vector<arc> staying = {};
    std::vector<arc> inner = {};  ///< Those of `staying`, from places among the tag's states.
  };
  struct tag_moves {
    std::uint64_t shortest;
    /// Those that emit, and then copies of the silent states through which a run may go on.
    std::vector<state_moves> states = {};
    std::size_t emitting = 0;
    std::size_t inner_count = 0;

    /// The letters between a run's first, and the one that makes it long enough.
    std::size_t delay_in(const contig& chain) const {
      return std::clamp<std::uint64_t>(shortest, 1, chain.length) - 1;
    }
  };

  /// `shortest` has each label's least length, or is empty.
  run_moves(const automaton& moves, const tags& all, std::span<const std::uint64_t> shortest);

  const tags& all;
  std::vector<tag_moves> of_tags;
  std::vector<state_moves> silent;
  std::size_t states;  ///< Copies included.

 private:
  void stay_through_silent_states(tag_moves& tag);
};

/// The best path through one chain in which every run of a tag has a least length. It takes any
/// scores, a letter at a time, and keeps only the runs that may still be on the best path.
class segment_search {
 public:
  static std::unique_ptr<segment_search> start(const run_moves& moves, const contig& chain);
  virtual ~segment_search() = default;

  /// Takes a row for each of the next letters: what each state scores there.
  virtual void add(std::span<const double> rows) = 0;
  /// After the last letter: the runs of the best path, or none if no path has runs that are long
  /// enough.
  virtual std::vector<segment> finish() = 0;
};

}  // namespace dnadice::hmm
