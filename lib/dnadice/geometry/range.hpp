#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/geometry/vectors.hpp"

namespace dnadice::geometry {

/// normal·costs ≥ 0, or > 0 if strict.
struct inequality {
  vector normal;
  bool strict = false;

  bool holds(const vector& costs) const { return dot(normal, costs) >= (strict ? 1 : 0); }
};

/// The costs of interest: a cone, because only their ratios matter.
struct range {
  std::size_t dimension = 0;
  std::vector<inequality> limits = {};

  /// Every cost strictly positive.
  static range positive(std::size_t dimension);

  bool contains(const vector& costs) const;
  bool has_interior() const;
  /// Whether no cost in it is negative.
  bool is_positive() const;
  std::vector<vector> normals() const;
};

/// Reads comma-separated inequalities in the costs `names`, such as "space <= gap <= 4.5*space".
/// A bare number is a share of the sum of all costs. Throws `usage_error`.
std::vector<inequality> parse_inequalities(std::string_view text,
                                           std::span<const std::string> names);

}  // namespace dnadice::geometry
