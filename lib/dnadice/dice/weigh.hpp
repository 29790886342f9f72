#pragma once

#include "dnadice/dice/units.hpp"
#include "dnadice/support/simd/aligned.hpp"

namespace dnadice::dice {

/// Numbers in rows with an entry for each die, padded to whole packs of SIMD lanes.
class die_rows {
 public:
  static constexpr std::size_t lanes = 8;

  die_rows(std::size_t rows, std::size_t dice)
      : dice_(dice), width_((dice + lanes - 1) / lanes * lanes), entries_(rows * width_) {}

  std::size_t dice() const { return dice_; }
  std::size_t width() const { return width_; }
  double* operator[](std::size_t row) { return entries_.data() + row * width_; }
  const double* operator[](std::size_t row) const { return entries_.data() + row * width_; }
  std::span<double> all() { return entries_; }

 private:
  std::size_t dice_;
  std::size_t width_;
  aligned_doubles entries_;
};

/// Row 0 belongs to the picks of the dice, and row s + 1 to symbol s: as logarithms of their
/// probabilities, and as expected counts.
inline constexpr std::size_t first_symbol_row = 1;

/// Stands for the logarithm of 0, which cannot be multiplied by a count of 0.
inline constexpr double never = -1e200;

/// For each unit, the logarithm of the probability that each die gives its letters. That is −∞
/// where it cannot.
die_rows score_units(const unit_batch& batch, const die_rows& logarithms);

/// Adds the expected counts to `uses`, and returns the log-likelihood, which is −∞ if a unit is
/// impossible.
double expect_units(const unit_batch& batch, const die_rows& logarithms, die_rows& uses);

}  // namespace dnadice::dice
