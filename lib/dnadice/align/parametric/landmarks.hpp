// Thin corridors for the questions of a hull. At some costs, the landmarks, each cell is graded by
// how far the best alignment through it falls short of the best of all. A question's pocket bounds
// that shortfall for its own best alignments, and near a landmark few cells are within the bound.
#pragma once

#include <mutex>
#include <shared_mutex>

#include "dnadice/align/parametric/coded_pair.hpp"
#include "dnadice/align/parametric/count_set.hpp"
#include "dnadice/geometry/hull.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice::align {

/// For the global alignments of one pair. Threads may share it.
class landmarks {
 public:
  /// A space costs this at every landmark, so a pair earns twice as much. The other costs are the
  /// axes.
  static constexpr std::int32_t space_cost = 256;
  static constexpr std::size_t axes = 3;

  /// Landmarks that are graded together, one to a lane.
  struct group {
    static constexpr std::size_t size = 16;

    std::array<std::array<std::int32_t, size>, axes> costs{};
    std::array<std::int32_t, size> best{};
  };

  static bool suit(const coded_pair& pair) { return std::max(pair.n(), pair.m()) < INT16_MAX / 2; }
  landmarks(const coded_pair& pair, count_set counts);

  /// Holds every best alignment for the question.
  corridor around(const geometry::question& asked);

 private:
  void propose(const std::array<double, axes>& costs, std::size_t cells);

  coded_pair pair_;
  coded_pair reversed_;
  count_set counts_;
  corridor grid_;

  std::shared_mutex known_mutex_;
  std::vector<group> known_;
  std::vector<std::vector<corridor>> corridors_;  ///< By group, then by landmark and grade.

  std::mutex next_mutex_;
  group next_;
  std::size_t proposed_ = 0;
  std::size_t cells_swept_ = 0;
  aligned_vector<std::int32_t> memory_;
};

}  // namespace dnadice::align
