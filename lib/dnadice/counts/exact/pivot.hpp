#pragma once

#include <cmath>
#include <vector>

#include "dnadice/counts/exact/rational.hpp"

namespace dnadice::counts {

inline void take_away(rational& from, const rational& part) { from -= part; }

/// What cancels to within rounding is 0, so that dependent rows stay dependent.
inline void take_away(double& from, double part) {
  from = std::abs(from - part) <= 1e-13 * std::abs(part) ? 0 : from - part;
}

/// The rows are affine forms: their coefficients, then their constant. Changes the coordinates so
/// that the form in `row` is the coordinate of `column`, in which it must not have 0.
template <class Number>
void pivot(std::vector<std::vector<Number>>& forms, std::size_t row, std::size_t column) {
  const Number zero{};
  const std::vector<Number> chosen = forms[row];
  for (std::vector<Number>& form : forms) {
    if (form[column] == zero) continue;
    form[column] /= chosen[column];
    for (std::size_t j = 0; j < form.size(); ++j) {
      if (j != column && chosen[j] != zero) take_away(form[j], form[column] * chosen[j]);
    }
  }
}

}  // namespace dnadice::counts
