#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dnadice::em {

/// A model's probabilities as one vector of rows, each of which sums to 1.
using parameters = std::vector<double>;

/// Divides each of the consecutive rows, of the sizes given, by its sum.
void normalise_rows(std::span<double> values, std::span<const std::size_t> row_sizes);

/// The place of a probability that a model lacks, and so holds at 0.
inline constexpr std::size_t no_place = SIZE_MAX;

/// All that training knows of a model, whatever its kind.
struct parameter_space {
  parameters start;
  std::vector<std::size_t> row_sizes;
  /// The places that a reference names; none if it names nothing. "emit" names all emissions.
  std::function<std::vector<std::size_t>(std::string_view reference)> entries;
  /// References to what training leaves alone, and to what it keeps equal place by place.
  std::vector<std::string> freeze = {};
  std::vector<std::vector<std::string>> tie = {};
  /// Pseudocounts that depend on the counts, if there are any.
  std::function<std::vector<double>(std::span<const double> counts)> smoothing = {};
};

/// The result of an E-step.
struct counts {
  double log_likelihood = 0;
  std::vector<double> uses = {};  ///< Of each parameter.

  counts& operator+=(const counts& more);
};

}  // namespace dnadice::em
