#include "dnadice/model/training.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "dnadice/dice/train.hpp"
#include "dnadice/em/checkpoint.hpp"
#include "dnadice/hmm/shards.hpp"
#include "dnadice/hmm/training/starting_model.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/model/scale.hpp"
#include "dnadice/output/output_file.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice {
namespace {

std::vector<constrained_span> constraints_of(const any_model& model, const dataset& data,
                                             const hmm::labelling& known) {
  if (known.sources.empty()) return {};
  if (model.states() == nullptr)
    throw usage_error("a model of kind \"{}\" cannot be trained from labels", model.kind());
  return hmm::to_constraints(known, *model.states(), data.records());
}

em::sharded_model in_shards(const any_model& model, const em::training_options& settings) {
  return {model.parameters(settings), [&model](const em::parameters& values) {
            return model.with_parameters(values)->count_layout();
          }};
}

/// Saves the runs of a search, and knows its own file by the contents of all inputs.
class checkpoint_file {
 public:
  checkpoint_file(const std::vector<model_ptr>& starts,
                  const std::vector<em::training_options>& methods, const dataset& data,
                  std::uint64_t labels, const training_job& job)
      : starts_(starts), methods_(methods), data_(data), labels_(labels), job_(job) {}

  std::vector<em::run> resumed(std::vector<em::run> planned) {
    const std::string& path = job_.checkpoint.path;
    if (!job_.checkpoint.resume || !std::filesystem::exists(path)) return planned;
    std::vector<em::run> saved = em::read_checkpoint(model_value::open(path), planned, identity());
    report_note(fmt::format("going on from {}", path));
    used_ = path;
    return saved;
  }

  void save(std::span<const em::run> runs) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
    if (job_.checkpoint.path.empty() || elapsed.count() < job_.checkpoint.delay) return;
    output::output_file file(job_.checkpoint.path);
    file.write(em::checkpoint_text(runs, identity()));
    file.commit();
    used_ = job_.checkpoint.path;
  }

  const std::string& used() const { return used_; }

 private:
  std::uint64_t identity() {
    if (identity_) return *identity_;
    std::uint64_t sum = checksum(fmt::format("{} {}", data_.as_shard("").sequence, labels_));
    for (const model_ptr& start : starts_) sum = checksum(start->to_toml(), sum);
    for (const em::training_options& own : methods_)
      sum = checksum(fmt::format("{} {}", em::name_of(own.method), own.tolerance), sum);
    return identity_.emplace(em::job_checksum(job_.search, sum));
  }

  const std::vector<model_ptr>& starts_;
  const std::vector<em::training_options>& methods_;
  const dataset& data_;
  std::uint64_t labels_;
  const training_job& job_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::optional<std::uint64_t> identity_;
  std::string used_;
};

/// Each start has its own `methods`.
trained_model train_each(const std::vector<model_ptr>& starts,
                         const std::vector<em::training_options>& methods, const dataset& data,
                         const training_job& job) {
  if (starts.empty()) throw usage_error("there is no model to start from");
  const em::training_options& settings = job.search.training;
  const std::vector<constrained_span> known = constraints_of(*starts.front(), data, job.labels);
  std::vector<em::contender> contenders;
  for (const model_ptr& start : starts) {
    std::vector<std::string> labels = start->labels();
    const std::size_t size = start->states() != nullptr ? start->states()->size() : labels.size();
    labels.resize(starts.front()->labels().size());
    if (!known.empty() && labels != starts.front()->labels())
      throw usage_error("models that train from the same labels must list them in the same order");
    em::parameter_space space = start->parameters(settings);
    if (job.labels.sources.empty()) {
      start->require_identifiable(settings);
      space.start = start->head_start(data, settings);
    }
    const auto lay_out = [&](em::data_part part, const em::training_options& own) {
      em::e_step step = start->e_step(data, part, known, own);
      em::require_data(step.letters, step.labelled, own.method);
      return step;
    };
    contenders.push_back({size, std::move(space), lay_out, methods[contenders.size()]});
  }
  checkpoint_file saved(starts, methods, data, hmm::labels_checksum(known), job);
  em::search_result search =
      em::search(saved.resumed(em::plan_runs(contenders, job.search)), contenders, job.search,
                 [&](std::span<const em::run> runs) { saved.save(runs); });
  const em::run& best = search.runs[search.result];
  return {starts[best.contender]->with_parameters(best.best), std::move(search), saved.used()};
}

trained_model train_dice(const std::vector<hmm::model>& starts, std::uint64_t window,
                         const genome& source, const training_job& job) {
  std::vector<model_ptr> mixtures;
  mixtures.reserve(starts.size());
  for (const hmm::model& start : starts)
    mixtures.push_back(as_any_model(dice::as_dice(start, window)));
  if (window == dice::mixture::whole_record && source.records.size() < starts.back().size()) {
    throw error(remedy{"window", "picks a die for each window instead"},
                "{} dice cannot be identified from {} records", starts.back().size(),
                source.records.size());
  }
  trained_model result = train(mixtures, source, job);
  result.model = as_any_model(dice::mixture{hmm::ordered_by_gc(*result.model->states()), window});
  return result;
}

trained_model train_at_scale(const std::vector<model_ptr>& plain, const fresh_start& start,
                             const genome& source, training_job job) {
  const scale_setter scale(source, start.scale, job.search);
  std::vector<model_ptr> chains(plain.size());
  std::vector<em::training_options> methods(plain.size(), job.search.training);
  const auto begin_with = [&](std::size_t contender, const hmm::model& chain) {
    chains[contender] = as_any_model(chain);
    if (chain.freeze().empty()) return;
    methods[contender].method = start.method_at_scale;
    methods[contender].tolerance = start.tolerance_at_scale;
  };
  for (std::size_t k = 0; k < plain.size(); ++k)
    begin_with(k, scale.start_from(*plain[k]->states()));
  trained_model result = train_each(chains, methods, source, job);
  // Only this first search can be resumed, so its checkpoint is kept as it is.
  const std::string checkpoint = result.checkpoint;
  job.checkpoint = {};
  while (scale.is_too_fine(*result.model->states())) {
    const std::size_t winner = result.run().contender;
    begin_with(winner, scale.fit_sample(*plain[winner]->states()));
    result = train_each(chains, methods, source, job);
  }
  hmm::model fitted = *result.model->states();
  const std::optional<double> mean_length = scale.settle(fitted);
  return {as_any_model(fitted), std::move(result.search), checkpoint, mean_length};
}

}  // namespace

trained_model train(const std::vector<model_ptr>& starts, const dataset& data,
                    const training_job& job) {
  return train_each(starts, std::vector(starts.size(), job.search.training), data, job);
}

trained_model train(const fresh_start& start, const genome& source, const training_job& job) {
  const bool labelled = !job.labels.sources.empty();
  if (start.scale.value_or(0) > 0 && (labelled || start.window)) {
    throw usage_error(remedy{"scale", "has no meaning here"}, "{} set the lengths of segments",
                      labelled ? "the labels" : "the windows of dice");
  }
  const std::vector<hmm::model> starts = hmm::starting_models(
      source, start.fewest, start.most, start.order, job.labels.names(), job.search.seed);
  if (start.window) return train_dice(starts, *start.window, source, job);

  const bool scaled =
      !labelled && start.scale != 0 && (start.scale || job.search.training.iterations > 0);
  std::vector<model_ptr> chains(starts.size());
  std::ranges::transform(starts, chains.begin(), [](auto& each) { return as_any_model(each); });
  trained_model result =
      scaled ? train_at_scale(chains, start, source, job) : train(chains, source, job);
  result.model = as_any_model(hmm::ordered_by_gc(*result.model->states()));
  return result;
}

em::shard_counts count_shard(const any_model& model, const dataset& data, std::string_view name,
                             const hmm::labelling& known, const em::training_options& settings) {
  const std::vector<constrained_span> constraints = constraints_of(model, data, known);
  em::shard identity = data.as_shard(name);
  identity.labels = hmm::labels_checksum(constraints);
  return em::count_shard(in_shards(model, settings), std::move(identity),
                         model.e_step(data, em::data_part::all, constraints, settings), settings);
}

em::shard_counts sum_shards(const any_model& model, std::vector<em::shard_counts> parts,
                            const em::training_options& settings) {
  return em::sum_shards(in_shards(model, settings), std::move(parts), settings);
}

em::sharded_progress train_from_counts(const any_model& start, std::vector<em::shard_counts> parts,
                                       const em::training_options& settings) {
  if (std::ranges::none_of(parts, &em::shard_counts::is_labelled))
    start.require_identifiable(settings);
  return em::train_from_counts(in_shards(start, settings), std::move(parts), settings);
}

}  // namespace dnadice
