#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <string_view>

#include "dnadice/homotopy/point_set.hpp"
#include "dnadice/homotopy/track.hpp"

namespace dnadice::homotopy {

struct settings {
  std::uint64_t seed = 1;
  std::uint64_t most_points = 250'000;  ///< Larger problems are refused.
  /// Skips the trace test, and follows each path once. The result is never called complete.
  bool is_hasty = false;
};

/// Thrown for a problem with more solutions than `settings::most_points`.
struct too_large : std::exception {
  too_large(double count, bool exact) : size(count), is_exact(exact) {}
  double size;
  bool is_exact;
};

inline constexpr std::size_t no_partner = std::numeric_limits<std::size_t>::max();

/// The solutions at one value of the parameters.
struct fibre {
  point q;
  point_set solutions = {};
  std::vector<std::size_t> partners = {};  ///< Each solution's image under the involution.

  /// Whether a solution is the one of its pair that is tracked.
  bool leads(std::size_t index) const { return partners[index] >= index; }
};

/// Two fibres, joined by random arcs. Following an arc is a bijection between them, so a solution
/// that goes out by one arc and back by another may return as a new one (Duff and others, 2019).
class monodromy {
 public:
  monodromy(const compiled_family& system, const point& q, std::span<const point> known,
            random_source& random, settings limits, std::string_view noun);

  /// Adds an arc, and follows every solution over every arc until none is new or the family's
  /// bound is met. Returns how many are new in `first()`.
  std::size_t add_arc();

  const fibre& first() const { return ends_[0]; }
  /// The fibre with more solutions.
  const fibre& fuller() const;
  bool meets_bound() const;

 private:
  struct edge {
    std::array<arc, 2> from;
    std::array<std::vector<bool>, 2> crossed;  ///< By the index of the solution at each end.
  };

  void wander();
  bool cross_from(std::size_t side);
  /// Files solutions and their partners, and returns their indices.
  std::vector<std::size_t> enter(std::size_t side, std::span<const point> found);
  void check_size() const;

  const compiled_family& system_;
  random_source& random_;
  settings limits_;
  std::string_view noun_;
  std::array<fibre, 2> ends_;
  std::deque<edge> edges_;
  /// Arrivals at solutions that were known. Those given at the start count, as they were no draws.
  std::size_t repeats_;
  bool is_stalled_ = false;  ///< Whether the last arc found nothing.
};

}  // namespace dnadice::homotopy
