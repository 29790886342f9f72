#pragma once

#include <array>

#include "dnadice/hmm/decoding/run_list.hpp"
#include "dnadice/hmm/decoding/segment_search.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice::hmm {

/// The search for a model in which each state is a tag of its own, with a state in each SIMD lane.
///
/// A path that enters a state waits in a table, at the letter where its run will be long enough.
/// What it scores meanwhile is a difference of running sums. Its place in that table numbers its
/// run until the *round* ends; only the few runs that are then still in use go to the `run_list`.
class lane_search : public segment_search {
 public:
  static bool suits(const run_moves& moves);
  lane_search(const run_moves& moves, const contig& chain);

  void add(std::span<const double> rows) override;
  std::vector<segment> finish() override;

  static constexpr std::size_t tile_size = 4;
  using lanes = std::array<double, tile_size>;
  struct source {
    lanes weights;
    std::size_t state;
  };
  struct tile {
    lanes start;
    lanes loop;
    lanes delay = {};  ///< Letters between a run's first, and the one that makes it long enough.
    lanes sum = {};    ///< Of staying all through the round, without the letters that forbid it.
    lanes open_from = {};  ///< The first letter of the round whose waiting path met none of those.
    std::vector<source> sources = {};
    std::vector<std::size_t> delays = {};  ///< Each once, ascending.
  };
  /// A row has a score for each lane, and then as many witnesses. A witness of 0 or more is the
  /// place of a waiting path; below that, it counts down the numbers of the `run_list`.
  struct tables {
    std::size_t states;
    std::size_t width;  ///< `states`, rounded up to whole tiles.
    std::vector<tile> tiles = {};
    aligned_doubles best = {};     ///< A row for even letters of the round, and one for odd.
    aligned_doubles waiting = {};  ///< A row for each letter of the round, and the longest delay.
    std::uint64_t round_start = 0;
    std::size_t letters = 0;  ///< Read in this round.
  };

 private:
  void for_paths(const auto& visit);
  double listed(double witness);
  void end_round();

  const run_moves* moves_;
  contig chain_;
  std::size_t longest_delay_ = 0;
  std::size_t round_letters_;
  tables now_;
  run_list runs_;
  std::vector<double> rows_;
  std::vector<std::size_t> unlisted_;
};

}  // namespace dnadice::hmm
