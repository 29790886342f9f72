#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace dnadice {

/// The best score, with a number that tells which path has it. Of equal scores the first wins, so
/// the laws hold for the witnesses only where scores differ.
struct argmax {
  static constexpr std::size_t none = SIZE_MAX;

  struct value {
    double score;
    std::size_t witness = none;
  };

  static value zero() { return {-HUGE_VAL}; }
  static value one() { return {0}; }
  static value plus(const value& a, const value& b) {
    const std::size_t second = -static_cast<std::size_t>(b.score > a.score);  // Spares a branch.
    return {std::max(a.score, b.score), (b.witness & second) | (a.witness & ~second)};
  }
  static value times(const value& a, const value& b) {
    return {a.score + b.score, std::min(a.witness, b.witness)};
  }
};

}  // namespace dnadice
