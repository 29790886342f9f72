#include "dnadice/output/hmm_description.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "dnadice/hmm/describe.hpp"

namespace dnadice::output {
namespace {

double label_share(const hmm::model& model, const std::string& label,
                   const std::vector<double>& shares) {
  double sum = 0;
  for (std::size_t i = 0; i < model.size(); ++i)
    sum += model.states[i].label == label ? shares[i] : 0;
  return sum;
}

}  // namespace

std::string hmm_description_text(const hmm::model& model) {
  const std::vector<double> shares = hmm::stationary_shares(model);
  std::size_t width = 5;
  for (const hmm::state& each : model.states)
    width = std::max({width, each.name.size(), each.label.size()});
  std::string text = fmt::format("{1:{0}}  {2:{0}}  {3:>9}  {4:>11}  {5:>5}  {6:>7}\n", width,
                                 "state", "label", "share", "mean length", "GC", "CpG o/e");
  for (std::size_t i = 0; i < model.size(); ++i) {
    const auto [gc, cpg_ratio] = hmm::composition_of(model, i);
    text += fmt::format("{1:{0}}  {2:{0}}  {3:9.4g}  {4:11.6g}  {5:5.3f}  {6:7.3f}\n", width,
                        model.states[i].name, model.states[i].label, shares[i],
                        hmm::mean_length(model, i), gc, cpg_ratio);
  }
  const std::vector<std::string> labels = model.labels();
  if (labels.size() == model.size()) return text;
  text += '\n';
  for (std::size_t label = 0; label < labels.size(); ++label) {
    text += fmt::format("{1:{0}}  {2:{0}}  {3:9.4g}  {4:11.6g}\n", width, "(all)", labels[label],
                        label_share(model, labels[label], shares),
                        hmm::mean_label_length(model, label, shares));
  }
  return text;
}

std::string hmm_description_json(const hmm::model& model) {
  const std::vector<double> shares = hmm::stationary_shares(model);
  nlohmann::ordered_json all{{"kind", "hmm"}, {"order", model.order}};
  for (std::size_t i = 0; i < model.size(); ++i) {
    const auto [gc, cpg_ratio] = hmm::composition_of(model, i);
    all["states"].push_back({{"name", model.states[i].name},
                             {"label", model.states[i].label},
                             {"stationary_share", shares[i]},
                             {"mean_length", hmm::mean_length(model, i)},
                             {"gc", gc},
                             {"cpg_observed_expected", cpg_ratio}});
  }
  const std::vector<std::string> labels = model.labels();
  for (std::size_t label = 0; label < labels.size(); ++label) {
    all["labels"].push_back({{"name", labels[label]},
                             {"stationary_share", label_share(model, labels[label], shares)},
                             {"mean_length", hmm::mean_label_length(model, label, shares)}});
  }
  return all.dump(2) + '\n';
}

}  // namespace dnadice::output
