#include "models.hpp"

#include <algorithm>
#include <ranges>

#include "binding.hpp"
#include "dnadice/align/pairs.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/dice/mixture.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/model/letter_arrays.hpp"
#include "dnadice/model/simulation.hpp"
#include "dnadice/model/training.hpp"
#include "drawing.hpp"
#include "intervals.hpp"

namespace dnadice::python {

const hmm::model& held_model::chain() const {
  if (model->kind() == "hmm") return *model->states();
  throw usage_error("expected a model of kind \"hmm\", not \"{}\"", model->kind());
}

namespace {

dataset data_for(const any_model& model, const genome_ptr& source) {
  if (model.kind() != "pair") return *source;
  return align::pair_list(align::pair_source({source}, align::pairing::ordered));
}

/// Of one pass.
double steps_of(const any_model& model, const genome& source) {
  if (model.kind() != "hmm") return HUGE_VAL;
  return static_cast<double>(letter_count(source)) *
         static_cast<double>(model.states()->edges().size() + 100);
}

held_model parse_model(const std::string& text) {
  return {open_model(model_value::parse(text, "the text"))};
}

held_model dense_model(const std::vector<std::string>& names,
                       const std::vector<std::string>& labels, std::size_t order,
                       const array<double>& rows, const std::vector<std::string>& symbols) {
  std::vector<hmm::state> states(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) states[i] = {names[i], labels.at(i)};
  const std::span<const double> values = span_of(rows);
  return {as_any_model(hmm::model(states, order, {values.begin(), values.end()}, {symbols}))};
}

const hmm::model& states_of(const held_model& held) {
  return held.model->states() != nullptr ? *held.model->states() : held.chain();
}

std::vector<std::string> state_names(const held_model& held) {
  std::vector<std::string> names;
  for (const hmm::state& each : states_of(held).states()) names.push_back(each.name);
  return names;
}

/// The last row is the start, and the last column the end.
array<double> move_matrix(const held_model& held) {
  const hmm::model& chain = states_of(held);
  const std::size_t n = chain.size();
  std::vector<double> moves((n + 1) * (n + 1));
  for (std::size_t k = 0; const auto [from, to] : chain.edges()) {
    moves[std::min<std::size_t>(from, n) * (n + 1) + std::min<std::size_t>(to, n)] =
        chain.weights()[k++];
  }
  return to_array(moves);
}

py::tuple emission_rows(const held_model& held) {
  const hmm::model& chain = states_of(held);
  const std::size_t symbols = chain.alphabet().size();
  const auto entries = static_cast<std::size_t>(std::pow(symbols, chain.order() + 1));
  std::vector<double> rows(chain.size() * entries);
  for (std::size_t i = 0; i < chain.size(); ++i) {
    for (std::size_t k = 0; k < entries && !chain.states()[i].silent(); ++k)
      rows[i * entries + k] = chain.emit(i, k / symbols, k % symbols);
  }
  return py::make_tuple(to_array(rows), chain.order());
}

array<double> score(const held_model& held, const genome_ptr& source, bool viterbi) {
  const any_model& model = *held.model;
  const auto work = [&] {
    const dataset data = data_for(model, source);
    return viterbi ? model.viterbi_scores(data) : model.log_likelihoods(data);
  };
  return to_array(result_of(work, steps_of(model, *source)));
}

intervals<hmm::segment> decode(const held_model& held, const genome_ptr& source,
                               const py::kwargs& arguments) {
  const keywords given(arguments);
  const any_model& model = *held.model;
  decode_options options{.seed = static_cast<std::uint64_t>(given.integer("seed", 0)),
                         .confidence = given.flag("confidence")};
  if (given.has("method"))
    options.method = decoding(given.choice("method", {"viterbi", "posterior", "sample"}));
  const keywords lengths(given["min_length"]);
  if (!lengths.empty()) options.min_length.resize(model.labels().size(), 1);
  for (const auto& entry : lengths) {
    const std::string label = py::str(entry.first);
    options.min_length[model.label_index(label)] = lengths.integer(label.c_str(), 0);
  }
  std::optional<std::size_t> background;
  if (given.has("background")) background = model.label_index(given.text("background"));
  intervals<hmm::segment> found{source};
  const auto work = [&] {
    const decoder plain = model.make_decoder(options);
    (background ? model.with_log_odds(plain, *background) : plain)(*source,
                                                                   hmm::append_to(found.rows));
  };
  run(work, lengths.empty() ? steps_of(model, *source) : HUGE_VAL);
  return found;
}

intervals<hmm::segment> track(const held_model& held, const genome_ptr& source,
                              const py::kwargs& arguments) {
  const keywords given(arguments);
  const std::size_t label = held.model->label_index(given.text("label"));
  const std::uint64_t bin = given.integer("bin", 1);
  intervals<hmm::segment> bins{source};
  run([&] { held.model->binned_posteriors(*source, label, bin, hmm::append_to(bins.rows)); },
      steps_of(*held.model, *source));
  return bins;
}

array<double> posteriors(const held_model& held, const genome& source, bool of_states) {
  const std::size_t columns = of_states ? held.chain().size() : held.model->labels().size();
  array<double> rows({static_cast<std::size_t>(letter_count(source)), columns});
  const std::span<double> room = room_in(rows);
  run([&] { (of_states ? state_posteriors : label_posteriors)(*held.model, source, room); },
      steps_of(*held.model, source));
  return rows;
}

array<std::int32_t> state_array(const held_model& held, const genome& source) {
  auto states = flat_array<std::int32_t>(letter_count(source));
  run([&, room = room_in(states)] { paint_states(*held.model, source, room); },
      steps_of(*held.model, source));
  return states;
}

intervals<hmm::segment> simulate(const held_model& held, const py::kwargs& arguments) {
  const keywords given(arguments);
  std::optional<std::uint64_t> length;
  if (given.has("length")) length = given.integer("length", 1, std::int64_t{1} << 53);
  const std::int64_t records = given.integer("records", 1);
  random_numbers random(given.integer("seed", 0));
  intervals<hmm::segment> path;
  run([&] {
    path.source =
        std::make_shared<genome>(simulate_genome(*held.model, length, records, random, path.rows));
  });
  return path;
}

training_job job_from(const keywords& given) {
  training_job job;
  job.search = {.training = {.iterations = static_cast<std::size_t>(given.integer("iterations", 0)),
                             .pseudocount = given.number("pseudocount", 0, 1e15),
                             .anchor = given.number("anchor", 0, 1e15),
                             .freeze = given.texts("freeze"),
                             .symmetric = given.flag("symmetric")},
                .restarts = static_cast<std::size_t>(given.integer("restarts", 1, 10'000)),
                .seed = static_cast<std::uint64_t>(given.integer("seed", 0)),
                .hold_out = given.choice("choose", {"bic", "held-out"}) == 1};
  em::training_options& settings = job.search.training;
  if (given.has("method")) settings.method = em::method_named(given.text("method"));
  if (given.has("tolerance")) settings.tolerance = given.number("tolerance", 0, 1e12);
  if (given.has("checkpoint")) job.checkpoint = {.path = given.text("checkpoint"), .resume = true};
  if (!given.has("labels")) return job;
  job.labels.sources.push_back({"the labels", to_regions(given["labels"])});
  std::vector<region>& lines = job.labels.sources[0].intervals;
  if (lines.empty()) throw error("there are no labels");
  if (given.has("label"))
    std::ranges::fill(lines | std::views::transform(&region::label), given.text("label"));
  if (given.has("label_cost")) job.labels.cost = given.number("label_cost", 1e-6, 700);
  if (given.has("unlabelled")) job.labels.unlabelled = given.text("unlabelled");
  return job;
}

fresh_start start_from(const keywords& given, const em::training_options& settings) {
  const char* const kind = given.has("dice") ? "dice" : "states";
  const std::int64_t fewest = given.integer(kind, 1, em::most_dense_states);
  fresh_start start{static_cast<std::size_t>(fewest),
                    static_cast<std::size_t>(given.integer("most", fewest, em::most_dense_states)),
                    static_cast<std::size_t>(given.integer("order", 0, hmm::highest_order))};
  if (given.has("dice"))
    start.window = given.has("window") ? given.integer("window", 1) : dice::mixture::whole_record;
  if (given.has("scale")) start.scale = given.integer("scale", 0);
  if (start.scale > 0U && start.scale < 10U) throw usage_error("scale must be 0, or at least 10");
  if (given.has("method")) start.method_at_scale = settings.method;
  if (given.has("tolerance")) start.tolerance_at_scale = settings.tolerance;
  return start;
}

py::tuple train_model(const genome_ptr& source, const held_model* start,
                      const py::kwargs& arguments) {
  const keywords given(arguments);
  const training_job job = job_from(given);
  const fresh_start fresh =
      start != nullptr ? fresh_start{} : start_from(given, job.search.training);
  const auto work = [&] {
    return start != nullptr ? train({start->model}, data_for(*start->model, source), job)
                            : train(fresh, *source, job);
  };
  const trained_model result = result_of(work, HUGE_VAL, given.progress());
  assume("method", result.mean_length ? "viterbi" : "accelerated");
  assume("tolerance",
         result.mean_length ? fresh.tolerance_at_scale : job.search.training.tolerance);
  return py::make_tuple(held_model{result.model}, to_array(result.run().objectives),
                        result.run().converged, result.mean_length, drawing{[result](bool) {
                          return result.model->draw_training(result.search);
                        }});
}

}  // namespace

void bind_models(py::module_& core) {
  using held = const held_model&;
  py::class_<held_model>(core, "Model")
      .def("kind", [](held own) { return own.model->kind(); })
      .def("to_toml", [](held own) { return own.model->to_toml(); })
      .def("labels", [](held own) { return own.model->labels(); })
      .def("has_strands", [](held own) { return own.model->has_strands(); })
      .def("alphabet",
           [](held own) {
             const alphabet letters = own.model->alphabet();
             return std::pair(letters.symbols, letters.missing);
           })
      .def("describe",
           [](held own, bool json) {
             return result_of([&] { return own.model->describe("model", {}, json); });
           })
      .def("adapted",
           [](held own, const genome& source) {
             return held_model{result_of([&] { return own.model->adapted(source); })};
           })
      .def("states", state_names)
      .def("moves", move_matrix)
      .def("emissions", emission_rows)
      .def("score", score)
      .def("decode", decode)
      .def("track", track)
      .def("posteriors", posteriors)
      .def("state_path", state_array)
      .def("simulate", simulate)
      .def(py::pickle([](held own) { return own.model->to_toml(); }, &parse_model));
  core.def("load_model", [](const std::string& name) { return held_model{open_model(name)}; });
  core.def("parse_model", parse_model);
  core.def("dense_model", dense_model);
  core.def("train", train_model);
}

}  // namespace dnadice::python
