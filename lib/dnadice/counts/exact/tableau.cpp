#include "dnadice/counts/exact/tableau.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dnadice/counts/exact/flint.hpp"

namespace dnadice::counts {

namespace {

/// Makes the entries coprime whole numbers, and returns what they were multiplied by.
rational make_whole(rational_vector& entries) {
  const rational_vector before = std::exchange(entries, primitive(entries));
  const std::size_t k = std::ranges::find_if_not(before, &rational::is_zero) - before.begin();
  return k < before.size() ? entries[k] / before[k] : 1;
}

}  // namespace

// Columns come first, since each die of a mixture has a denominator of its own.
integer_tableau::integer_tableau(const rational_matrix& forms) : width_(forms[0].size()) {
  rational_matrix columns = transpose(forms);
  rational constants_scale;
  for (rational_vector& column : columns) constants_scale = make_whole(column);
  for (rational_vector& form : transpose(columns)) {
    scales_.push_back(make_whole(form) * constants_scale);
    std::ranges::move(form, std::back_inserter(entries_));
  }
}

double integer_tableau::value(std::size_t row, std::size_t column) const {
  slong exponent = 0;
  const auto fraction = [&](const fmpz* whole, int power) {
    slong own = 0;
    const double part = fmpz_get_d_2exp(&own, whole);
    exponent += power * own;
    return part;
  };
  const fmpq* const scale = raw(scales_[row]);
  const double above =
      fraction(fmpq_numref(raw(at(row, column))), 1) * fraction(fmpq_denref(scale), 1);
  const double below =
      fraction(fmpq_numref(raw(denominator_)), -1) * fraction(fmpq_numref(scale), -1);
  return std::ldexp(above / below, exponent);
}

void integer_tableau::exchange(std::size_t row, std::size_t column) {
  const rational_vector chosen(&at(row, 0), &at(row, 0) + width_);
  const auto whole = [](auto& number) { return fmpq_numref(raw(number)); };
  rational minor;
  for (std::size_t first = 0; first < entries_.size(); first += width_) {
    const std::span form(&entries_[first], width_);
    for (std::size_t j = 0; j < width_; ++j) {
      if (j == column) continue;
      fmpz_mul(whole(minor), whole(form[j]), whole(chosen[column]));
      fmpz_submul(whole(minor), whole(form[column]), whole(chosen[j]));
      fmpz_divexact(whole(form[j]), whole(minor), whole(denominator_));
    }
  }
  denominator_ = chosen[column];
}

}  // namespace dnadice::counts
