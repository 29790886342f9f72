#include <fmt/format.h>

#include "alignment.hpp"
#include "dnadice/align/parametric/many_pairs.hpp"
#include "dnadice/align/parametric/questions.hpp"
#include "dnadice/output/report/parametric/parametric_picture.hpp"
#include "dnadice/support/parallel.hpp"
#include "drawing.hpp"

namespace dnadice::python {
namespace {

align::parametric_options polytope_options_from(const keywords& given) {
  const auto counts = align::count_set::named(given.texts("counts"), mode_from(given));
  return {counts,
          counts.range_of(given.texts("range"), given.choice("cone", {"penalties", "all"}) == 0),
          strand_from(given)};
}

align::pair_list pairs_of(const std::vector<genome_ptr>& files) {
  return align::pair_list(
      align::pair_source({files.begin(), files.end()}, align::pairing::ordered));
}

/// They may have 128 bits.
py::tuple coordinates(const auto& values, std::size_t dimension) {
  py::tuple numbers(dimension);
  for (std::size_t k = 0; k < dimension; ++k)
    numbers[k] = py::int_(py::str(fmt::to_string(values[k])));
  return numbers;
}

/// Returns the names of the counts, the vertices and the figure.
py::tuple find_polytope(const std::vector<genome_ptr>& files, const py::kwargs& arguments) {
  const keywords given(arguments);
  const align::parametric_options options = polytope_options_from(given);
  const double most_hours = given.number("max_hours", 0, 1e9);
  const bool aligned = given.flag("alignments");
  if (aligned && !align::has_alignments(options))
    throw usage_error("with free ends, alignments need positive costs");
  output::report::solved_pair solved;
  std::vector<align::vertex> vertices;
  std::vector<align::alignment> paths;
  const auto work = [&] {
    const align::pair_list pairs = pairs_of(files);
    align::refuse_large_jobs(pairs, options, most_hours);
    const align::letter_pair letters = solved.pair.emplace(pairs[0]).letters();
    solved.polytope = std::make_shared<align::alignment_polytope>(letters, options);
    vertices = solved.polytope->vertices();
    paths.resize(aligned ? vertices.size() : 0);
    parallel_for(paths.size(), [&](std::size_t k) {
      paths[k] = align::alignment_at(vertices[k], letters, options.counts);
    });
  };
  run(work, HUGE_VAL, given.progress());

  const std::size_t dimension = options.counts.dimension();
  py::list rows;
  for (const align::vertex& each : vertices) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    py::list rays;
    for (const geometry::vector& ray : each.cone.rays) rays.append(coordinates(ray, dimension));
    rows.append(py::make_tuple(
        coordinates(options.counts.counted(each.cone.vertex), dimension),
        coordinates(each.weights, dimension), each.share, py::tuple(rays), each.reverse,
        aligned ? alignment_fields(*solved.pair, {paths[rows.size()], each.reverse}, {})
                : py::tuple()));
  }
  return py::make_tuple(options.counts.names(), rows, drawing{[solved, options](bool page) {
                          return output::report::draw_polytopes({&solved, 1}, 1, options, page);
                        }});
}

py::list find_sensitivity(const std::vector<genome_ptr>& files, const py::kwargs& arguments) {
  const keywords given(arguments);
  const align::parametric_options options = polytope_options_from(given);
  const align::scores weights = scoring_from(given).weights;
  const align::sensitivity found = result_of([&] {
    const align::sequence_pair pair = pairs_of(files)[0];
    align::check_cells(pair, align::most_model_cells);
    return align::sensitivity_of(pair.letters(), weights, options);
  });
  py::list rows;
  for (const auto& [name, value, lowest, highest] : found.intervals)
    rows.append(py::make_tuple(name, value, lowest, highest));
  return rows;
}

}  // namespace

void bind_parametric(py::module_& core) {
  core.def("polytope", find_polytope);
  core.def("sensitivity", find_sensitivity);
}

}  // namespace dnadice::python
