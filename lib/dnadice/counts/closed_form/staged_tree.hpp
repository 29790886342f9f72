#pragma once

#include "dnadice/counts/model.hpp"

namespace dnadice::counts {

/// An outcome is a path of choices, and each choice is a face of some die, a stage. The maximum
/// gives each face its share of the rolls of its stage.
struct staged_tree {
  std::vector<std::string> outcomes = {};
  /// The faces that outcome i takes are those from path_ends[i − 1] to path_ends[i] of `paths`.
  std::vector<std::uint32_t> paths = {};
  std::vector<std::size_t> path_ends = {};
  std::vector<std::string> faces = {};
  std::vector<std::size_t> stage_ends = {};  ///< The faces of a stage are consecutive.
  std::size_t reported = SIZE_MAX;           ///< Faces from here on are left out of `theta`.

  void add_stage(std::span<const std::string> names);
  void add_path(std::span<const std::uint32_t> taken);
  std::span<const std::uint32_t> path(std::size_t outcome) const;
  std::size_t dimension() const { return faces.size() - stage_ends.size(); }
};

/// `first_rolls`, if given, replace the counts of the first faces in the estimates. The tests
/// compare the data with their own maximum.
fit fit_staged_tree(const staged_tree& tree, observations data, const fit_options& options,
                    std::span<const rational> first_rolls = {});

/// In a `toric` tree, the sums of the stages add no invariant to those of the paths.
description describe_staged_tree(const staged_tree& tree, std::string kind, bool toric,
                                 const describe_options& options);

}  // namespace dnadice::counts
