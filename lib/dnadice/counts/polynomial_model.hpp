#pragma once

#include "dnadice/counts/exact/matrix.hpp"
#include "dnadice/counts/exact/polynomial.hpp"
#include "dnadice/counts/fit.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::counts {

/// The inequality `form` ≥ 0. A strict one stands for its closure.
struct constraint {
  polynomial form;
  std::string text;  ///< As the file has it.
};

/// What a file of kind "polynomial" says.
struct polynomial_model {
  /// The parameters; of an implicit model, the outcomes. All polynomials are in these.
  std::vector<std::string> variables;
  /// The names of the outcomes: p0, p1, … unless the file gives others.
  std::vector<std::string> outcomes;
  /// One for each outcome, as written: not yet divided by their sum. Empty if implicit.
  std::vector<polynomial> p;
  /// Of an implicit model, as written: p0 + p1 + … = 1 is not among them.
  std::vector<polynomial> equations;
  std::vector<constraint> constraints;

  bool implicit() const { return p.empty(); }
  /// Whether no polynomial, in the constraints either, has a degree above 1.
  bool linear() const;
  /// What the constraints that are linear in one parameter alone leave of each.
  std::vector<interval> ranges() const;
};

polynomial_model read_polynomial_model(const model_value& file);

// Pieces for the readers of other kinds.

/// A TOML number, as the decimal that was typed, or a fraction in quotes.
rational read_rational(const model_value& value);
/// A non-empty array of numbers.
rational_vector read_rationals(const model_value& value);
/// A non-empty array of rows of equal length.
rational_matrix read_matrix(const model_value& value);
polynomial read_polynomial(const model_value& value, std::span<const std::string> variables);
/// An array of distinct names.
std::vector<std::string> read_names(const model_value& value);
/// The `count` names under `key`; where the file has none, `numbered(stem, first, count)`.
std::vector<std::string> read_names(const model_value& file, std::string_view key,
                                    std::size_t count, std::string_view stem, std::size_t first);
/// Such as p0, p1, p2.
std::vector<std::string> numbered(std::string_view stem, std::size_t first, std::size_t count);

/// pA, pC, … for outcomes that are words of bases; otherwise p0, p1, ….
std::vector<std::string> variables_for(std::span<const std::string> outcomes);

}  // namespace dnadice::counts
