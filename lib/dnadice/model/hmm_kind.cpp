#include "dnadice/model/hmm_kind.hpp"

#include <algorithm>

#include "dnadice/hmm/decoding/constrained_decoding.hpp"
#include "dnadice/hmm/islands/adapt.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/shards.hpp"
#include "dnadice/hmm/simulate.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/model/island_kind.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/hmm_description.hpp"
#include "dnadice/output/report/training/training_picture.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {

model_ptr as_any_model(hmm::model chain) {
  if (island_kind::fits(chain)) return std::make_shared<island_kind>(std::move(chain));
  return std::make_shared<hmm_kind>(std::move(chain));
}

std::string hmm_kind::to_toml() const { return hmm::to_toml(chain_); }

em::parameter_space hmm_kind::parameters(const em::training_options& settings) const {
  return hmm::parameter_space_of(chain_, settings);
}

model_ptr hmm_kind::with_parameters(em::parameters values) const {
  return as_any_model(chain_.with_parameters(std::move(values)));
}

em::e_step hmm_kind::e_step(const dataset& data, em::data_part part,
                            const std::vector<constrained_span>& known,
                            const em::training_options& settings) const {
  const genome& source = data.records();
  return hmm::training_set(source, hmm::chains_of(source, part), known, settings).lay_out(chain_);
}

std::string hmm_kind::describe(const std::string& /*name*/,
                               const counts::describe_options& /*settings*/, bool json) const {
  return json ? output::hmm_description_json(chain_) : output::hmm_description_text(chain_);
}

void hmm_kind::note_if_discriminative() const {
  if (chain_.setting("discriminative") != 1 || noted_.test_and_set()) return;
  report_note(
      "this model is trained to tell its labels apart, and does not describe a genome: its "
      "likelihoods are no measure of fit, and what it draws is unlike real sequence");
}

std::vector<double> hmm_kind::log_likelihoods(const dataset& data) const {
  note_if_discriminative();
  return hmm::log_likelihoods(chain_, data.records());
}

std::vector<double> hmm_kind::viterbi_scores(const dataset& data) const {
  return hmm::viterbi_scores(chain_, data.records());
}

decoder hmm_kind::make_decoder(const decode_options& settings) const {
  // A model with a threshold was tuned for its posteriors, and its best path may mean little.
  const bool tuned = chain_.setting("threshold").has_value();
  const decoding method = settings.method.value_or(tuned ? decoding::posterior : decoding::viterbi);
  if (tuned && method == decoding::viterbi)
    report_note("this model is tuned for posteriors, and its best paths may run segments together");
  std::vector<std::uint64_t> shortest = settings.min_length;
  shortest.resize(chain_.labels().size(), 1);
  const bool constrained = std::ranges::max(shortest) > 1;
  if (constrained && method == decoding::sample)
    throw usage_error(remedy{"min_length", "has no meaning here"},
                      "a sampled path has any lengths");

  auto decode = [this, method, shortest, constrained, seed = settings.seed](
                    const genome& source, const hmm::segment_sink& sink) {
    if (method == decoding::sample) return hmm::decode_sample(chain_, source, seed, sink);
    if (method == decoding::posterior) return hmm::decode_posterior(chain_, source, shortest, sink);
    if (constrained) return hmm::decode_long_runs(chain_, source, shortest, sink);
    hmm::decode_viterbi(chain_, source, sink);
  };
  if (!settings.confidence) return decode;
  return [this, decode](const genome& source, const hmm::segment_sink& sink) {
    hmm::decode_with_mass(chain_, source, decode, sink);
  };
}

decoder hmm_kind::with_log_odds(const decoder& decode, std::size_t background) const {
  return [this, decode, background](const genome& source, const hmm::segment_sink& sink) {
    std::vector<hmm::segment> segments;
    decode(source, hmm::append_to(segments));
    hmm::score_segments(chain_, source, background, segments);
    sink(segments);
  };
}

void hmm_kind::best_paths(const genome& source, std::size_t count,
                          const std::function<void(const hmm::ranked_path&)>& sink) const {
  hmm::best_paths(chain_, source, count, sink);
}

void hmm_kind::binned_posteriors(const genome& source, std::span<const std::size_t> labels,
                                 std::uint64_t bin, const hmm::segment_sink& sink) const {
  hmm::binned_posteriors(chain_, source, labels, bin, sink);
}

void hmm_kind::simulate(std::optional<std::uint64_t> length, random_numbers& random,
                        const simulation_sink& sink) const {
  note_if_discriminative();
  sink.begin_record("");
  hmm::simulate(chain_, length, random, sink.letters, sink.path);
}

model_ptr hmm_kind::adapted(const genome& source) const {
  return as_any_model(hmm::adapt(chain_, source));
}

em::count_layout hmm_kind::count_layout() const { return hmm::count_layout_of(chain_); }

output::report::picture hmm_kind::draw_training(const em::search_result& search) const {
  return output::report::draw_training(search, to_toml(), chain_);
}

}  // namespace dnadice
