#pragma once

#include "dnadice/counts/exact/matrix.hpp"

namespace dnadice::counts {

/// Affine forms under changes of coordinates, held as whole numbers over one denominator. Every
/// entry is a minor of the forms, so an exchange divides exactly and needs no greatest common
/// divisors (Edmonds 1967), which take most of the time of `pivot`.
class integer_tableau {
 public:
  explicit integer_tableau(const rational_matrix& forms);

  std::size_t rows() const { return scales_.size(); }
  bool is_zero(std::size_t row, std::size_t column) const { return at(row, column).is_zero(); }
  /// To within a few roundings. Each unknown has a unit of its own, which is positive.
  double value(std::size_t row, std::size_t column) const;
  /// Of two entries of a row.
  rational ratio(std::size_t row, std::size_t above, std::size_t below) const {
    return at(row, above) / at(row, below);
  }

  /// Makes a positive multiple of the form in `row` the coordinate of `column`.
  void exchange(std::size_t row, std::size_t column);

 private:
  const rational& at(std::size_t row, std::size_t column) const {
    return entries_[row * width_ + column];
  }

  std::size_t width_;
  rational_vector entries_;
  rational_vector scales_;  ///< What made each form whole.
  rational denominator_ = 1;
};

}  // namespace dnadice::counts
