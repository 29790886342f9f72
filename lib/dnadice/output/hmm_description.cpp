#include "dnadice/output/hmm_description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "dnadice/hmm/describe.hpp"

namespace dnadice::output {
namespace {

std::string composition_columns(const hmm::state_composition& own) {
  if (own.letters.empty()) return {};
  // Adding 0 turns the -0.000 of a tiny skew into 0.000.
  const auto skew = [](double value) { return std::round(1000 * value) / 1000 + 0.0; };
  return fmt::format("  {:5.3f}  {:7.3f}  {:5.3f}  {:5.3f}  {:5.3f}  {:5.3f}  {:7.3f}  {:7.3f}",
                     own.gc, own.cpg_ratio, own.letters[0], own.letters[1], own.letters[2],
                     own.letters[3], skew(own.gc_skew()), skew(own.at_skew()));
}

std::string figure_text(double value, int digits) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value, digits);
}

/// Training to tell labels apart leaves transitions that imply nothing about a genome.
bool has_shares(const hmm::model& model) { return model.setting("discriminative") != 1; }

}  // namespace

std::string hmm_description_text(const hmm::model& model) {
  const auto [states, labels] = hmm::describe(model);
  const bool dna = model.alphabet().is_dna();
  std::size_t width = 5;
  bool any_words = false;
  for (const hmm::state_description& each : states) {
    width = std::max({width, each.name.size(), each.label.size()});
    any_words = any_words || !each.words.empty();
  }
  const auto first_columns = [&](std::string_view name, std::string_view label, double share,
                                 double length) {
    return fmt::format("{1:{0}}  {2:{0}}{3}", width, name, label,
                       has_shares(model) ? fmt::format("  {:>9}  {:>11}", figure_text(share, 4),
                                                       figure_text(length, 6))
                                         : "");
  };
  std::string text =
      fmt::format("{1:{0}}  {2:{0}}{3}{4}{5}\n", width, "state", "label",
                  has_shares(model) ? "      share  mean length" : "",
                  dna ? "     GC  CpG o/e      A      C      G      T  GC skew  AT skew" : "",
                  any_words ? "  telling words" : "");
  for (const hmm::state_description& each : states) {
    text += first_columns(each.name, each.label, each.share, each.mean_length);
    if (dna) text += composition_columns(each.composition);
    for (const auto& [word, enrichment] : each.words)
      text += enrichment < 1e9 ? fmt::format("  {} x{:.2f}", word, enrichment)
                               : fmt::format("  {} (only here)", word);
    text += '\n';
  }
  if (!has_shares(model)) {
    return text +
           "\nThis model is trained to tell its labels apart, and does not describe a genome.\n"
           "It implies no shares or lengths, and what it emits matters only as contrasts.\n";
  }
  const auto emitting = std::ranges::count_if(
      states, [](const hmm::state_description& each) { return !each.composition.letters.empty(); });
  if (std::ssize(labels) == emitting) return text;
  text += '\n';
  for (const hmm::label_description& each : labels)
    text += first_columns("(all)", each.name, each.share, each.mean_length) + '\n';
  return text;
}

std::string hmm_description_json(const hmm::model& model) {
  const auto [states, labels] = hmm::describe(model);
  nlohmann::ordered_json all{{"kind", "hmm"}, {"order", model.order()}};
  const auto figure = [&](double value) {
    return has_shares(model) ? nlohmann::ordered_json(value) : nlohmann::ordered_json();
  };
  for (const hmm::state_description& each : states) {
    nlohmann::ordered_json own{{"name", each.name},
                               {"label", each.label},
                               {"stationary_share", figure(each.share)},
                               {"mean_length", figure(each.mean_length)}};
    const hmm::state_composition& emitted = each.composition;
    if (model.alphabet().is_dna() && !emitted.letters.empty()) {
      own.update({{"gc", emitted.gc},
                  {"cpg_observed_expected", emitted.cpg_ratio},
                  {"gc_skew", emitted.gc_skew()},
                  {"at_skew", emitted.at_skew()}});
    }
    own["letters"] = emitted.letters;
    for (const auto& [word, enrichment] : each.words)
      own["telling_words"].push_back({{"word", word}, {"enrichment", enrichment}});
    all["states"].push_back(std::move(own));
  }
  for (const hmm::label_description& each : labels) {
    all["labels"].push_back({{"name", each.name},
                             {"stationary_share", figure(each.share)},
                             {"mean_length", figure(each.mean_length)}});
  }
  all["alphabet"] = model.alphabet().symbols;
  return all.dump(2) + '\n';
}

}  // namespace dnadice::output
