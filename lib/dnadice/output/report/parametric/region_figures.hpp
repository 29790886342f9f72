// The two sides of a parametric answer: solutions as points, and the scores for which each is best.
#pragma once

#include <optional>

#include "dnadice/output/report/drawing/chart.hpp"

namespace dnadice::output::report {

/// The solutions come by falling share. Marks carry their solution's index as the key of a click.
struct region_map {
  struct solution {
    xy counts;
    double shade;
    std::string tip;
  };

  struct plane {
    std::string title;
    std::vector<std::vector<polygon>> regions = {};  ///< The convex pieces of each solution's.
    std::optional<xy> landmark = {};                 ///< Scores to point out.
  };

  std::string polygon_title;
  std::array<std::string, 2> count_names;
  std::array<std::string, 2> score_names;
  std::string shade_name;
  std::string landmark_name;
  std::vector<solution> solutions = {};
  std::vector<plane> planes = {};
  std::vector<std::pair<std::size_t, std::size_t>> edges = {};

  bool has_region(std::size_t key) const;
};

struct region_figures {
  explicit region_figures(const region_map& map);

  std::vector<figure> panels;  ///< The polygon, then the planes.
  /// For each solution, its place in each panel in pixels, as in "12 40;;300 7".
  std::vector<std::string> spots;
};

}  // namespace dnadice::output::report
