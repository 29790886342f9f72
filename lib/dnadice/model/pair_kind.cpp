#include "dnadice/align/pair_hmm/pair_chain.hpp"
#include "dnadice/align/pair_hmm/pair_expectation.hpp"
#include "dnadice/align/pair_hmm/pair_sweep.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/pair_description.hpp"
#include "dnadice/output/report/training/training_picture.hpp"
#include "dnadice/support/parallel.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

using align::pair_model;

/// The runs of a path in one of its two records, which has no letters in the runs of `lacking`.
std::vector<hmm::segment> runs_in_record(const align::alignment& path, grid::state lacking) {
  std::vector<hmm::segment> segments;
  std::uint64_t at = 0;
  for (const auto& run : path.runs) {
    if (run.kind == lacking) continue;
    hmm::extend(segments, {0, at, at + run.length, run.kind});
    at += run.length;
  }
  return segments;
}

class pair_kind : public any_model {
 public:
  explicit pair_kind(pair_model pair) : pair_(std::move(pair)) {}

  std::string_view kind() const override { return "pair"; }
  std::string to_toml() const override { return align::format_pair_model(pair_); }

  em::parameter_space parameters(const em::training_options& settings) const override {
    if (settings.symmetric) cannot("be trained on both strands");
    if (settings.method == em::method::viterbi || settings.method == em::method::conditional)
      cannot(fmt::format("be trained by the {} method", name_of(settings.method)));
    return {{pair_.probabilities().begin(), pair_.probabilities().end()},
            {pair_model::row_sizes.begin(), pair_model::row_sizes.end()},
            pair_model::entries,
            pair_.freeze,
            pair_.tie};
  }
  model_ptr with_parameters(em::parameters values) const override {
    return as_any_model(pair_.with(values));
  }
  em::e_step e_step(const dataset& data, em::data_part part,
                    const std::vector<constrained_span>& /*known*/,
                    const em::training_options& /*settings*/) const override {
    if (part != em::data_part::all) cannot("be judged on held-out data");
    const auto count = [start = pair_, data](const em::parameters& values) {
      auto [log_likelihood, uses] = align::expected_counts(start.with(values), data.pairs());
      return em::pass_counts{{log_likelihood, std::move(uses)}};
    };
    return {count, data.as_shard("").letters};
  }

  std::vector<std::string> labels() const override {
    return {pair_model::state_names.begin(), pair_model::state_names.end()};
  }
  std::string describe(const std::string& /*name*/, const counts::describe_options& /*settings*/,
                       bool json) const override {
    return json ? output::pair_description_json(pair_) : output::pair_description_text(pair_);
  }

  dataset read(const std::vector<std::string>& paths, read_options reading) const override {
    return align::pair_list(paths, reading);
  }
  void stream(const std::vector<std::string>& paths, read_options reading,
              const std::function<void(const dataset&)>& visit) const override {
    align::pair_source(paths, std::move(reading)).for_each_list([&](const align::pair_list& pairs) {
      visit(pairs);
    });
  }

  std::vector<double> log_likelihoods(const dataset& data) const override {
    return scores(data, [&](align::letter_pair pair) { return align::sum_paths(pair_, pair); });
  }
  std::vector<double> viterbi_scores(const dataset& data) const override {
    return scores(data, [&](align::letter_pair pair) { return align::viterbi(pair_, pair); });
  }

  void simulate(std::optional<std::uint64_t> length, random_numbers& random,
                const simulation_sink& sink) const override {
    const align::simulated_pair drawn = align::simulate(pair_, length, random);
    for (const bool query : {true, false}) {
      sink.begin_record(query ? "query" : "target");
      sink.letters(query ? drawn.query : drawn.target);
      sink.path(runs_in_record(drawn.path, query ? grid::deletion : grid::insertion));
    }
  }

  output::report::picture draw_training(const em::search_result& search) const override {
    return output::report::draw_training(search, to_toml(), pair_);
  }

 private:
  static std::vector<double> scores(const dataset& data,
                                    const std::function<double(align::letter_pair)>& score) {
    std::vector<double> found(data.pairs().size());
    parallel_for(found.size(), [&](std::size_t k) {
      const align::sequence_pair pair = data.pairs()[k];
      align::check_cells(pair, align::most_model_cells);
      report_progress(pair.query.name);
      found[k] = score(pair.letters());
    });
    return found;
  }

  pair_model pair_;
};

}  // namespace

model_ptr as_any_model(align::pair_model pair) {
  return std::make_shared<pair_kind>(std::move(pair));
}

}  // namespace dnadice
