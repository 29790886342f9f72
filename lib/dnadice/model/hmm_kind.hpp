#pragma once

#include <atomic>

#include "dnadice/model/any_model.hpp"

namespace dnadice {

/// A hidden Markov model. Kinds that are HMMs with a difference derive from it.
class hmm_kind : public any_model {
 public:
  explicit hmm_kind(hmm::model chain) : chain_(std::move(chain)) {}

  std::string_view kind() const override { return "hmm"; }
  std::string to_toml() const override;
  em::parameter_space parameters(const em::training_options& settings) const override;
  model_ptr with_parameters(em::parameters values) const override;
  em::e_step e_step(const dataset& data, em::data_part part,
                    const std::vector<constrained_span>& known,
                    const em::training_options& settings) const override;

  const hmm::model* states() const override { return &chain_; }
  std::string describe(const std::string& name, const counts::describe_options& settings,
                       bool json) const override;

  std::vector<double> log_likelihoods(const dataset& data) const override;
  std::vector<double> viterbi_scores(const dataset& data) const override;
  decoder make_decoder(const decode_options& settings) const override;
  decoder with_log_odds(const decoder& decode, std::size_t background) const override;
  void best_paths(const genome& source, std::size_t count,
                  const std::function<void(const hmm::ranked_path&)>& sink) const override;
  void binned_posteriors(const genome& source, std::span<const std::size_t> labels,
                         std::uint64_t bin, const hmm::segment_sink& sink) const override;
  void simulate(std::optional<std::uint64_t> length, random_numbers& random,
                const simulation_sink& sink) const override;

  model_ptr adapted(const genome& source) const override;
  em::count_layout count_layout() const override;
  output::report::picture draw_training(const em::search_result& search) const override;

 private:
  /// Once, however many batches are scored or records drawn.
  void note_if_discriminative() const;

  hmm::model chain_;
  mutable std::atomic_flag noted_;
};

}  // namespace dnadice
