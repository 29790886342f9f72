#include "binding.hpp"
#include "dnadice/counts/counting/data.hpp"
#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/report/fit/fit_picture.hpp"
#include "drawing.hpp"

namespace dnadice::python {
namespace {

std::optional<counts::tally> tally_from(const keywords& given) {
  using counts::tally;
  constexpr std::int64_t farthest = 1'000'000'000'000;
  if (given.has("words") + given.has("pairs") + given.flag("columns") > 1)
    throw usage_error("give one of words, pairs and columns");
  tally what;
  if (given.flag("columns")) what.of = tally::unit::columns;
  if (given.has("words"))
    what = {tally::unit::words, std::size_t(given.integer("words", 1, counts::most_letters))};
  if (given.has("pairs"))
    what = {tally::unit::pairs, std::size_t(given.integer("pairs", 1, farthest))};
  what.step = given.integer("step", 1, farthest);
  if (what.of != tally::unit::nothing) return what;
  if (what.step > 1) throw usage_error("step needs words, pairs or columns");
  return std::nullopt;
}

counts::data_source data_from(const keywords& given) {
  const std::optional<counts::tally> chosen = tally_from(given);
  if (given.has("genome")) return counts::open_data(given["genome"].cast<const genome&>(), chosen);
  if (given.has("paths")) return counts::open_data(given.texts("paths"), {.chosen = chosen});
  if (chosen) throw usage_error("words, pairs and columns are for sequence, not for counts");
  // A frame's empty corner shows its index, but a series has no header.
  counts::table_layout layout{.header = given.flag("header")};
  if (layout.header == false) layout.row_names = true;
  counts::table typed = given.has("table")
                            ? counts::parse_table(given.text("table"), "the data", layout)
                            : counts::parse_counts(given.text("counts"), "the data");
  return [typed = std::move(typed)](const counts::tally&) { return typed; };
}

/// Returns the members of the program's JSON, those of its list of points, the text and the figure.
py::tuple fit_counts(const std::string& name, const py::kwargs& arguments) {
  const keywords given(arguments);
  const counts::data_source data = data_from(given);
  std::string points;
  const auto add_points = [&](std::span<const counts::critical_point> more) {
    for (const counts::critical_point& point : more) {
      if (!points.empty()) points += ',';
      output::append_point_json(points, point);
    }
  };
  counts::fit_options options{
      .all = given.flag("all"),
      .seed = static_cast<std::uint64_t>(given.integer("seed", 0)),
      .stream = add_points,
      .most_points = static_cast<std::uint64_t>(given.integer("max_points", 1, 1'000'000'000))};
  if (given.has("bootstrap")) options.bootstrap = given.integer("bootstrap", 0, 10'000'000);
  if (given.has("samples")) options.samples = given.integer("samples", 1);
  counts::model model;
  counts::fit result;
  const auto work = [&] {
    model = counts::open_model(name);
    result = counts::mle(model, data, options);
    if (result.critical) add_points(result.critical->points);
    for (const auto& [setting, effect] : result.remedies)
      result.notes.push_back(fmt::format("{}= {}.", setting, effect));
  };
  run(work, HUGE_VAL, given.progress());
  return py::make_tuple(to_text(output::fit_json_members(result, name)), points,
                        to_text(output::fit_text(result, name)), drawing{[=](bool) {
                          return output::report::draw_fit(model, result, name);
                        }});
}

}  // namespace

void bind_counts(py::module_& core) { core.def("mle", fit_counts); }

}  // namespace dnadice::python
