// The two sides of a parametric answer: solutions as points, and the scores for which each is best.
#pragma once

#include "dnadice/output/report/drawing/chart.hpp"

namespace dnadice::output::report {

/// Marks carry the index of their solution as the key of a click.
struct region_map {
  struct solution {
    xy counts;
    polygon region;  ///< Empty if it is not in the part of the plane that is shown.
    double shade;
    std::string tip;
  };

  std::string plane_title;
  std::array<std::string, 2> score_names;
  std::string polygon_title;
  std::array<std::string, 2> count_names;
  std::string shade_name;
  std::vector<solution> solutions = {};
  std::vector<std::pair<std::size_t, std::size_t>> edges = {};
  /// Scores to point out, if they are in sight.
  xy landmark = {};
  std::string landmark_name = {};
};

/// The polygon and the plane.
std::array<figure, 2> region_figures(const region_map& map);

}  // namespace dnadice::output::report
