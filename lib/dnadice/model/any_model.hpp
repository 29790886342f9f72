#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/em/search.hpp"
#include "dnadice/em/shards.hpp"
#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/training/labels.hpp"
#include "dnadice/model/dataset.hpp"
#include "dnadice/sequence/reader.hpp"

namespace dnadice {

namespace counts {
struct describe_options;
}
namespace output::report {
struct picture;
}

enum class decoding : std::uint8_t {
  viterbi,    ///< The most probable path.
  posterior,  ///< The possible path with the most right labels expected.
  sample,     ///< A path drawn from the posterior.
};

struct decode_options {
  std::optional<decoding> method = {};         ///< By default, the one that suits the model.
  std::vector<std::uint64_t> min_length = {};  ///< Of a segment of each label, or empty.
  std::uint64_t seed = 1;
  bool confidence = false;  ///< Whether segments get their mass.
};

/// Passes on the maximal runs of one label, in order. An impossible record is an error.
using hmm::decoder;

/// Receives a draw from a model, which is one record or several.
struct simulation_sink {
  /// `role` tells the records of a draw apart, and is empty if there is one.
  std::function<void(std::string_view role)> begin_record;
  std::function<void(std::string_view)> letters;
  hmm::segment_sink path;
};

class any_model;
using model_ptr = std::shared_ptr<const any_model>;

/// A model of sequence, of any kind. It never changes.
///
/// A kind defines the first five operations, and with them is trained in every way: see
/// model/training.hpp. Any other that it leaves out throws a `usage_error`, or has a plain default.
class any_model {
 public:
  any_model() = default;
  any_model(const any_model&) = delete;
  any_model& operator=(const any_model&) = delete;
  virtual ~any_model() = default;

  /// As its file has it.
  virtual std::string_view kind() const = 0;
  /// The text of its file, which reads back bit for bit.
  virtual std::string to_toml() const = 0;
  virtual em::parameter_space parameters(const em::training_options& settings) const = 0;
  virtual model_ptr with_parameters(em::parameters values) const = 0;
  /// `known` has labels only if `states` does. The result refers to `data`.
  virtual em::e_step e_step(const dataset& data, em::data_part part,
                            const std::vector<constrained_span>& known,
                            const em::training_options& settings) const = 0;

  // What it is.

  /// Its states or dice as an HMM, if it has such.
  virtual const hmm::model* states() const { return nullptr; }
  /// Segments give their label by its index here.
  virtual std::vector<std::string> labels() const;
  /// Whether some of its segments have a strand.
  bool has_strands() const;
  /// Throws a `usage_error` that lists the labels, if this is none of them.
  std::size_t label_index(std::string_view label) const;
  /// What it implies without data, as text or as JSON. `name` is what the user calls it.
  virtual std::string describe(const std::string& name, const counts::describe_options& settings,
                               bool json) const;

  // Its input, in its alphabet.

  dnadice::alphabet alphabet() const;
  virtual dataset read(const std::vector<std::string>& paths, read_options reading) const;
  /// The same in batches.
  virtual void stream(const std::vector<std::string>& paths, read_options reading,
                      const std::function<void(const dataset&)>& visit) const;

  // Questions.

  /// Of each record or pair, over all paths and along the best: −∞ if it is impossible.
  virtual std::vector<double> log_likelihoods(const dataset& data) const;
  virtual std::vector<double> viterbi_scores(const dataset& data) const;
  /// Checks the options at once. The result refers to the model.
  virtual decoder make_decoder(const decode_options& settings) const;
  /// The `count` best paths of each record, from the best down.
  virtual void best_paths(const genome& source, std::size_t count,
                          const std::function<void(const hmm::ranked_path&)>& sink) const;
  /// Makes a decoder give each segment's log-odds against a label.
  virtual decoder with_log_odds(const decoder& decode, std::size_t background) const;
  /// The mass of distinct labels in each bin, which comes once for each of them in turn. Bins lie
  /// at multiples of `bin`, and are cut short by gaps.
  virtual void binned_posteriors(const genome& source, std::span<const std::size_t> labels,
                                 std::uint64_t bin, const hmm::segment_sink& sink) const;
  void binned_posteriors(const genome& source, std::size_t label, std::uint64_t bin,
                         const hmm::segment_sink& sink) const {
    binned_posteriors(source, {&label, 1}, bin, sink);
  }
  /// A model with `end` draws its own length if none is given.
  virtual void simulate(std::optional<std::uint64_t> length, random_numbers& random,
                        const simulation_sink& sink) const;

  // Refinements of training.

  /// The model for a genome of another GC share.
  virtual model_ptr adapted(const genome& source) const;
  /// Throws if no amount of unlabelled sequence could tell the best parameters from others.
  virtual void require_identifiable(const em::training_options& /*settings*/) const {}
  /// Where unlabelled training had better begin.
  virtual em::parameters head_start(const dataset& data,
                                    const em::training_options& settings) const;
  virtual em::count_layout count_layout() const;
  /// Of a search that ended with this model.
  virtual output::report::picture draw_training(const em::search_result& search) const;

 protected:
  [[noreturn]] void cannot(std::string_view what) const;
};

/// In bits, from the log-likelihoods under two models. It is 0 where both rule a record out.
std::vector<double> log_odds(const std::vector<double>& own, std::vector<double> rival);

}  // namespace dnadice
