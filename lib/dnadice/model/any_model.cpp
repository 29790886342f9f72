#include "dnadice/model/any_model.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "dnadice/output/report/training/training_picture.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {

void any_model::cannot(std::string_view what) const {
  throw usage_error("a model of kind \"{}\" cannot {}", kind(), what);
}

std::vector<std::string> any_model::labels() const {
  return states() != nullptr ? states()->labels() : std::vector<std::string>();
}

bool any_model::has_strands() const {
  return states() != nullptr &&
         std::ranges::count(states()->states(), '-', &hmm::state::strand) > 0;
}

std::size_t any_model::label_index(std::string_view label) const {
  const std::vector<std::string> all = labels();
  const auto found = std::ranges::find(all, label);
  if (found == all.end())
    throw usage_error("the model has no label '{}'; it has {}", label, fmt::join(all, ", "));
  return found - all.begin();
}

std::string any_model::describe(const std::string& /*name*/,
                                const counts::describe_options& /*settings*/, bool /*json*/) const {
  cannot("be described");
}

alphabet any_model::alphabet() const {
  return states() != nullptr ? states()->alphabet() : dnadice::alphabet{};
}

dataset any_model::read(const std::vector<std::string>& paths, read_options reading) const {
  reading.alphabet = alphabet();
  return read_genome(paths, reading);
}

void any_model::stream(const std::vector<std::string>& paths, read_options reading,
                       const std::function<void(const dataset&)>& visit) const {
  reading.alphabet = alphabet();
  stream_genome(paths, reading, [&](const genome& batch) { visit(batch); });
}

std::vector<double> any_model::log_likelihoods(const dataset& /*data*/) const { cannot("score"); }

std::vector<double> any_model::viterbi_scores(const dataset& /*data*/) const {
  cannot("score its best path");
}

decoder any_model::make_decoder(const decode_options& /*settings*/) const {
  cannot("cut a record into segments");
}

decoder any_model::with_log_odds(const decoder& /*decode*/, std::size_t /*background*/) const {
  cannot("give the log-odds of a segment");
}

void any_model::best_paths(const genome& /*source*/, std::size_t /*count*/,
                           const std::function<void(const hmm::ranked_path&)>& /*sink*/) const {
  cannot("rank its paths");
}

void any_model::binned_posteriors(const genome& /*source*/, std::span<const std::size_t> /*labels*/,
                                  std::uint64_t /*bin*/, const hmm::segment_sink& /*sink*/) const {
  cannot("give the probability of a label along a record");
}

void any_model::simulate(std::optional<std::uint64_t> /*length*/, random_numbers& /*random*/,
                         const simulation_sink& /*sink*/) const {
  cannot("be simulated");
}

model_ptr any_model::adapted(const genome& /*source*/) const { cannot("be adapted to a genome"); }

em::parameters any_model::head_start(const dataset& /*data*/,
                                     const em::training_options& settings) const {
  return parameters(settings).start;
}

em::count_layout any_model::count_layout() const {
  const em::parameters values = parameters({}).start;
  std::string zeros(kind());
  for (const double value : values) zeros += value == 0 ? '0' : '+';
  return em::sparse_layout(values, checksum(zeros));
}

output::report::picture any_model::draw_training(const em::search_result& search) const {
  return output::report::draw_training(search, to_toml());
}

std::vector<double> log_odds(const std::vector<double>& own, std::vector<double> rival) {
  std::ranges::transform(own, rival, rival.begin(), [](double a, double b) {
    return a == b ? 0 : (a - b) / std::numbers::ln2;
  });
  return rival;
}

}  // namespace dnadice
