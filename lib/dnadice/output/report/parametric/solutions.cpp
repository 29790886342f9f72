#include "dnadice/output/report/parametric/solutions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace dnadice::output::report {

std::string solutions_section(const region_map& map, const region_figures& drawn,
                              const solution_list& list) {
  sortable_table table("solutions", list.headings);
  for (std::size_t k = 0; k < list.rows.size(); ++k) table.add(list.rows[k], drawn.spots[k]);
  std::string left_out;
  std::string attributes = list.attributes;
  if (list.rows.size() < map.solutions.size()) {
    left_out = notice(
        fmt::format("The table has the {} with the largest shares.", grouped(list.rows.size())));
    attributes += " data-partial";
  }
  std::string figures = gallery(drawn.panels);
  if (!list.sections.empty()) {
    std::string items;
    for (const region_map::plane& each : map.planes) items += menu_item(each.title);
    figures += fmt::format(
        "<p class=\"hint\"><label>Section <select class=\"section\" "
        "autocomplete=\"off\">{}</select></label> {}</p>\n",
        items, escaped(list.sections));
  }
  const std::string answers =
      fmt::format("{}\f{}", notice(list.missing), fmt::join(list.answers, "\f"));
  return fmt::format(fmt::runtime(source_file("parametric/solutions.html")),
                     fmt::arg("attributes", attributes), fmt::arg("figures", figures),
                     fmt::arg("hint", escaped(list.hint)),
                     fmt::arg("heading", list.plural + ": " + grouped(map.solutions.size())),
                     fmt::arg("table", left_out + table.element()),
                     fmt::arg("answers", hidden_data(R"(class="answers")", packed(answers))));
}

}  // namespace dnadice::output::report
