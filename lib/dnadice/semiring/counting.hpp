#pragma once

#include <cstdint>

namespace dnadice {

/// The best score together with the number of paths that reach it. No path has a count of 0.
template <class Score = std::int64_t, class Count = std::uint64_t>
struct counting {
  struct value {
    Score score;
    Count paths;
    bool operator==(const value&) const = default;
  };

  static value zero() { return {0, 0}; }
  static value one() { return {0, 1}; }
  static value plus(const value& a, const value& b) {
    if (a.paths == 0) return b;
    if (b.paths == 0) return a;
    if (a.score == b.score) return {a.score, a.paths + b.paths};
    return a.score > b.score ? a : b;
  }
  static value times(const value& a, const value& b) {
    if (a.paths == 0 || b.paths == 0) return zero();
    return {static_cast<Score>(a.score + b.score), a.paths * b.paths};
  }
};

}  // namespace dnadice
