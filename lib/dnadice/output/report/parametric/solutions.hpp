// The part that the parametric pages share: figures and a table in which to pick a solution.
#pragma once

#include "dnadice/output/report/page/page.hpp"
#include "dnadice/output/report/parametric/region_figures.hpp"

namespace dnadice::output::report {

struct solution_list {
  static constexpr std::size_t most_rows = 50'000;

  std::string plural;  ///< Such as "Vertices".
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows = {};  ///< Of the first solutions.
  std::vector<std::string> answers = {};  ///< The markup to show for each of the first solutions.
  std::string missing = {};               ///< The text to show for any other.
  std::string hint = {};
  std::string sections =
      {};  ///< If the planes are sections, to be shown one at a time: their note.
  std::string attributes = {};  ///< Markup, for the page's script.
};

std::string solutions_section(const region_map& map, const region_figures& drawn,
                              const solution_list& list);

}  // namespace dnadice::output::report
