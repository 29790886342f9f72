#include "dnadice/dice/decode.hpp"
#include "dnadice/dice/train.hpp"
#include "dnadice/hmm/islands/adapt.hpp"
#include "dnadice/hmm/shards.hpp"
#include "dnadice/hmm/simulate.hpp"
#include "dnadice/model/hmm_kind.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/output/fit_report.hpp"
#include "dnadice/output/report/training/training_picture.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

/// Dice that are picked for each letter, which answer every question as an HMM does.
class dice_kind : public hmm_kind {
 public:
  explicit dice_kind(dice::mixture mixture)
      : hmm_kind(mixture.as_hmm()), mixture_(std::move(mixture)) {}

  std::string_view kind() const override { return "dice"; }
  std::string to_toml() const override { return dice::to_toml(mixture_); }

  em::parameter_space parameters(const em::training_options& settings) const override {
    return hmm::parameter_space_of(mixture_.dice, settings);
  }
  model_ptr with_parameters(em::parameters values) const override {
    return as_any_model({mixture_.dice.with_parameters(std::move(values)), mixture_.window});
  }
  em::e_step e_step(const dataset& data, em::data_part part,
                    const std::vector<constrained_span>& known,
                    const em::training_options& settings) const override {
    const genome& source = data.records();
    return hmm::training_set(source, hmm::chains_of(source, part), known, settings)
        .lay_out(mixture_.dice, dice::counting(mixture_.window));
  }

  const hmm::model* states() const override { return &mixture_.dice; }
  std::string describe(const std::string& name, const counts::describe_options& settings,
                       bool json) const override {
    return (json ? output::description_json : output::description_text)(
        dice::describe(mixture_, settings), name);
  }

  void simulate(std::optional<std::uint64_t> length, random_numbers& random,
                const simulation_sink& sink) const override {
    if (!length)
      throw usage_error(remedy{"length", "gives one"}, "dice have no length of their own");
    sink.begin_record("");
    hmm::simulate_windows(mixture_.as_hmm(), *length, mixture_.window, random, sink.letters,
                          sink.path);
  }

  model_ptr adapted(const genome& source) const override {
    return as_any_model({hmm::adapt(mixture_.dice, source), mixture_.window});
  }
  void require_identifiable(const em::training_options& settings) const override {
    dice::require_identifiable(mixture_, settings);
  }
  em::parameters head_start(const dataset& data,
                            const em::training_options& settings) const override {
    return dice::solve_weights(mixture_, data.records(), settings);
  }
  em::count_layout count_layout() const override {
    return hmm::count_layout_of(mixture_.dice, mixture_.window);
  }
  output::report::picture draw_training(const em::search_result& search) const override {
    return output::report::draw_training(search, to_toml(), mixture_);
  }

 protected:
  const dice::mixture& mixture() const { return mixture_; }

 private:
  dice::mixture mixture_;
};

/// Dice that are picked for a window or a record.
class window_dice_kind : public dice_kind {
 public:
  using dice_kind::dice_kind;

  std::vector<double> log_likelihoods(const dataset& data) const override {
    return dice::log_likelihoods(mixture(), data.records());
  }
  std::vector<double> viterbi_scores(const dataset& data) const override {
    return dice::viterbi_scores(mixture(), data.records());
  }
  decoder make_decoder(const decode_options& settings) const override {
    if (!settings.min_length.empty())
      cannot("keep to a least length, unless picked for each letter");
    const auto method = settings.method == decoding::sample      ? dice::decoding::sample
                        : settings.method == decoding::posterior ? dice::decoding::best_label
                                                                 : dice::decoding::best_die;
    return [this, method, seed = settings.seed](const genome& source, const auto& sink) {
      dice::decode(mixture(), source, method, seed, sink);
    };
  }
  decoder with_log_odds(const decoder& /*decode*/, std::size_t /*background*/) const override {
    cannot("give the log-odds of a segment, unless picked for each letter");
  }
  void best_paths(const genome& /*source*/, std::size_t /*count*/,
                  const std::function<void(const hmm::ranked_path&)>& /*sink*/) const override {
    cannot("rank its paths, unless picked for each letter");
  }
  void binned_posteriors(const genome& source, std::span<const std::size_t> labels,
                         std::uint64_t bin, const hmm::segment_sink& sink) const override {
    dice::binned_posteriors(mixture(), source, labels, bin, sink);
  }
};

}  // namespace

model_ptr as_any_model(dice::mixture mixture) {
  if (mixture.by_letter()) return std::make_shared<dice_kind>(std::move(mixture));
  return std::make_shared<window_dice_kind>(std::move(mixture));
}

}  // namespace dnadice
