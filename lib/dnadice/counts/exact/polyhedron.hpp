#pragma once

#include "dnadice/counts/exact/matrix.hpp"

namespace dnadice::counts {

// An affine form is a row of coefficients followed by its constant. A point ends in 1, so that a
// form's value is their `dot`.

/// The coordinates of a space, as forms.
rational_matrix coordinate_forms(std::size_t dimension);

/// The work of one exchange among these forms, in operations on small fractions.
double exchange_cost(const rational_matrix& forms);

/// The points at which some forms are all at least 0, by the simplex method with Bland's rule.
class polyhedron {
 public:
  polyhedron(const rational_matrix& forms, std::size_t dimension);

  bool empty() const { return empty_; }

  struct optimum {
    rational_vector point;  ///< If not bounded, some point on a ray along which the form grows.
    bool bounded;
  };
  /// The polyhedron must not be empty.
  optimum maximise(std::span<const rational> form);

  /// A point at which every form is positive, but for those that are 0 all over the polyhedron.
  rational_vector inside();

  /// The vertices, with any lines in the polyhedron fixed at one place. Nothing if it takes more
  /// than `limit` steps to find them.
  std::optional<rational_matrix> vertices(std::size_t limit) const;

 private:
  static constexpr std::size_t unconstrained = SIZE_MAX;

  void exchange(std::size_t row, std::size_t column);
  /// The column of the first form that is a coordinate and that `objective` grows with.
  std::optional<std::size_t> rising_column(std::span<const rational> objective) const;
  /// The forms that reach 0 first as a coordinate grows.
  std::vector<std::size_t> blocking_rows(std::size_t column) const;
  rational_vector vertex() const;

  rational_matrix forms_;
  /// The forms and then the first coordinates, in coordinates that are 0 at the current vertex.
  rational_matrix tableau_;
  std::vector<std::size_t> coordinate_rows_;
  bool empty_ = false;
};

}  // namespace dnadice::counts
