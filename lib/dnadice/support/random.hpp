#pragma once

#include <cstdint>
#include <random>
#include <span>

namespace dnadice {

/// Seeded random numbers that are the same with every standard library, which its distributions
/// are not.
class random_numbers {
 public:
  /// Each `stream` of a seed is a sequence of its own.
  explicit random_numbers(std::uint64_t seed, std::uint64_t stream = 0)
      : engine_(seed + stream * 0x9e3779b97f4a7c15U) {}

  /// In [0, 1).
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>(engine_() >> 11)) * 0x1p-53;
  }

  /// An index, with a probability in proportion to its weight. Some weight must be positive.
  std::size_t pick(std::span<const double> weights) {
    double total = 0;
    for (const double weight : weights) total += weight;
    const double target = uniform() * total;
    std::size_t index = 0;
    double sum = 0;
    for (const double weight : weights.first(weights.size() - 1))
      index += (sum += weight) <= target ? 1 : 0;
    return index;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace dnadice
