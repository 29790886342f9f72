#include "alignment.hpp"

#include "dnadice/align/score_settings.hpp"
#include "dnadice/output/alignments/placed_alignment.hpp"
#include "dnadice/support/model_file.hpp"
#include "models.hpp"

namespace dnadice::python {
namespace {

std::optional<small_fraction> score_from(const keywords& given, const char* key) {
  if (!given.has(key)) return std::nullopt;
  py::object value = given[key];
  // Sums such as 0.1 + 0.2 are a little off what was meant.
  if (py::isinstance<py::float_>(value)) value = py::float_(value).attr("__round__")(9);
  const std::string text = py::str(value);
  if (const auto score = align::parse_score(text)) return score;
  throw usage_error("{} must be a number of at most 15 digits and 9 decimals, not {}", key, text);
}

align::request request_from(const held_model* held, const py::kwargs& arguments) {
  const keywords given(arguments);
  align::request wanted{
      .rules = scoring_from(given), .strands = strand_from(given), .count = given.flag("count")};
  if (held == nullptr) return wanted;
  wanted.model = align::read_pair_model(model_value::parse(held->model->to_toml(), "the model"));
  wanted.rules.weights = align::to_scores(*wanted.model);
  wanted.method = align::pair_method(given.choice("method", {"viterbi", "accuracy", "sample"}));
  wanted.seed = given.integer("seed", 0);
  return wanted;
}

/// Of upper-case letters, which spare a short pair the way through a genome.
py::tuple align_letters(const align::request& wanted, std::string query, std::string target) {
  const auto cells = static_cast<double>(query.size()) * static_cast<double>(target.size());
  const align::sequence_pair pair{1,
                                  {"query", 0, query.size(), std::move(query)},
                                  {"target", 0, target.size(), std::move(target)}};
  const auto work = [&] { return align::align_pairs({&pair, 1}, wanted); };
  return alignment_fields(pair, result_of(work, cells * (wanted.count ? 100 : 1))[0],
                          wanted.rules.weights);
}

py::list align_genomes(align::request wanted, const std::vector<genome_ptr>& files,
                       const py::kwargs& arguments) {
  const keywords given(arguments);
  if (given.has("best")) wanted.best = given.integer("best", 1);
  using enum align::pairing;
  const align::pairing plan = given.choice("pairs", {"ordered", "all"}) == 0 ? ordered
                              : wanted.best > 0                              ? all_both_ways
                                                                             : all;
  std::vector<align::sequence_pair> pairs;
  std::vector<align::aligned_pair> results;
  const auto keep = [&](auto batch, auto found) {
    return [&, some = std::vector(batch.begin(), batch.end()),
            theirs = std::vector(found.begin(), found.end())]() mutable {
      std::ranges::move(some, std::back_inserter(pairs));
      std::ranges::move(theirs, std::back_inserter(results));
    };
  };
  run([&] { align::align_all({{files.begin(), files.end()}, plan}, wanted, keep); }, HUGE_VAL,
      given.progress());
  py::list fields;
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    fields.append(alignment_fields(pairs[k], results[k], wanted.rules.weights));
  }
  return fields;
}

}  // namespace

align::mode mode_from(const keywords& given) {
  return align::mode(given.choice("mode", {"global", "semiglobal", "local", "overlap"}));
}

align::strand strand_from(const keywords& given) {
  if (!given.has("strand")) return align::strand::forward;
  return align::strand(given.choice("strand", {"forward", "reverse", "both"}));
}

align::scoring scoring_from(const keywords& given) {
  align::score_settings settings{.match = score_from(given, "match"),
                                 .mismatch = score_from(given, "mismatch"),
                                 .transition = score_from(given, "transition"),
                                 .transversion = score_from(given, "transversion"),
                                 .space = score_from(given, "space"),
                                 .gap = score_from(given, "gap")};
  if (given.has("preset")) {
    settings.preset =
        align::preset(given.choice("preset", {"needle", "water", "blastn", "megablast", "lastz"}));
  }
  if (given.has("matrix")) settings.matrix = given.text("matrix");
  if (given.has("matrix_rows"))
    settings.rows = align::matrix_rows(given.choice("matrix_rows", {"query", "target"}));
  if (given.has("mode")) settings.ends = mode_from(given);
  return align::make_scoring(settings);
}

py::tuple alignment_fields(const align::sequence_pair& pair, const align::aligned_pair& result,
                           const align::scores& weights) {
  const output::placed_alignment placed(pair, result);
  const auto [query_row, target_row] = align::gapped_rows(result.path, placed.letters());
  const py::object none = py::none();
  const auto& belief = result.belief;
  return py::make_tuple(
      to_text(pair.query.name), placed.query_start(), placed.query_end(), placed.strand(),
      to_text(pair.target.name), placed.target_start(), placed.target_end(),
      weights.denominator == 1
          ? py::cast(result.path.score)
          : py::cast(static_cast<double>(result.path.score) / weights.denominator),
      align::cigar(result.path, placed.letters()), query_row, target_row,
      result.best_count.empty() ? none : py::int_(py::str(result.best_count)),
      belief ? py::cast(belief->log_likelihood) : none, belief ? to_array(belief->columns) : none);
}

void bind_alignment(py::module_& core) {
  py::class_<align::request>(core, "Aligner")
      .def(py::init(&request_from))
      .def("align", align_letters)
      .def("align_all", align_genomes);
}

}  // namespace dnadice::python
