#include "dnadice/output/report/training/state_groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "dnadice/hmm/describe.hpp"

namespace dnadice::output::report {
namespace {

std::string label_of(const hmm::state& each) { return each.silent() ? "silent" : each.label; }

state_groups grouped_by(const hmm::model& hmm, std::string rule, const auto& name_of) {
  state_groups groups{std::move(rule)};
  std::map<std::string, std::size_t> known;
  for (const hmm::state& each : hmm.states()) {
    const auto [found, is_new] = known.try_emplace(name_of(each), known.size());
    groups.group_of.push_back(found->second);
    if (!is_new) continue;
    groups.names.push_back(found->first);
    groups.labels.push_back(label_of(each));
  }
  return groups;
}

/// The columns m1, m2, … of a profile are all "m".
std::string stem_of(const std::string& name) {
  return name.substr(0, std::max<std::size_t>(name.find_last_not_of("0123456789_") + 1, 1));
}

/// Rules that a user's names and labels suggest. Of two as fine, the earlier is preferred.
std::vector<state_groups> groupings(const hmm::model& hmm) {
  const hmm::definition defined = hmm.definition();
  const auto own_name = [&](const hmm::state& each) {
    return defined.states[each.defined_by].name;
  };
  const auto stem = [&](const hmm::state& each) { return stem_of(own_name(each)); };
  const auto by_strand = [](const auto& name_of) {
    return [=](const hmm::state& each) {
      return name_of(each) + (each.strand == '.' ? "" : each.strand == '+' ? " (+)" : " (−)");
    };
  };
  return {grouped_by(hmm, "as the model file names them", own_name),
          grouped_by(hmm, "by the stems of their names", stem),
          grouped_by(hmm, "by the stems of their names, and by strand", by_strand(stem)),
          grouped_by(hmm, "by label", label_of),
          grouped_by(hmm, "by label and strand", by_strand(&label_of))};
}

state_groups by_most_visited_labels(const hmm::model& hmm, std::span<const double> visits) {
  std::map<std::string, double> totals;
  for (std::size_t i = 0; i < hmm.size(); ++i) totals[label_of(hmm.states()[i])] += visits[i];
  std::vector<std::pair<std::string, double>> ranked(totals.begin(), totals.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second; });
  ranked.resize(std::min(ranked.size(), palette.size() - 1));
  const std::map<std::string, double> kept(ranked.begin(), ranked.end());
  state_groups groups = grouped_by(
      hmm, "by label, with the least visited labels as one", [&](const hmm::state& each) {
        return kept.contains(label_of(each)) ? label_of(each) : "all others";
      });
  groups.labels = groups.names;
  return groups;
}

state_groups chosen_grouping(const hmm::model& hmm, std::span<const double> visits) {
  constexpr std::size_t most_in_heat_map = 256;
  state_groups alone{""};
  for (const hmm::state& each : hmm.states()) {
    alone.group_of.push_back(alone.names.size());
    alone.names.push_back(each.name);
    alone.labels.push_back(label_of(each));
  }
  if (hmm.size() <= palette.size()) return alone;
  const auto fineness = [](const state_groups& each) {
    return each.names.size() <= palette.size() ? each.names.size() : 0;
  };
  state_groups finest = std::ranges::max(groupings(hmm), {}, fineness);
  if (fineness(finest) > 1) return finest;
  return hmm.size() <= most_in_heat_map ? alone : by_most_visited_labels(hmm, visits);
}

}  // namespace

state_groups group_states(const hmm::model& hmm) {
  // States that are left for ever then count alike.
  constexpr double least_visits = 1e-30;
  std::vector<double> visits = hmm::visits_per_letter(hmm);
  for (double& each : visits) each = std::max(each, least_visits);
  state_groups groups = chosen_grouping(hmm, visits);
  std::vector<double> totals(groups.names.size());
  for (std::size_t i = 0; i < hmm.size(); ++i) totals[groups.group_of[i]] += visits[i];
  for (std::size_t i = 0; i < hmm.size(); ++i)
    groups.weights.push_back(visits[i] / totals[groups.group_of[i]]);
  return groups;
}

named_matrix moves_between(const state_groups& groups, const hmm::model& hmm) {
  const std::size_t size = groups.names.size();
  named_matrix moves{"From", "To", groups.names, groups.names, std::vector<double>(size * size)};
  for (std::size_t k = 0; k < hmm.edges().size(); ++k) {
    const auto [from, to] = hmm.edges()[k];
    if (from == hmm::outside || to == hmm::outside) continue;
    moves.values[groups.group_of[from] * size + groups.group_of[to]] +=
        groups.weights[from] * hmm.weights()[k];
  }
  return moves;
}

named_matrix letters_of(const state_groups& groups, const hmm::model& hmm) {
  const std::size_t width = hmm.alphabet().size();
  std::map<std::size_t, std::vector<double>> of_table;
  std::vector sums(groups.names.size(), std::vector<double>(width));
  for (std::size_t i = 0; i < hmm.size(); ++i) {
    std::vector<double>& letters = of_table[hmm.states()[i].table];
    if (letters.empty()) letters = hmm::composition_of(hmm, i).letters;
    for (std::size_t k = 0; k < letters.size(); ++k)
      sums[groups.group_of[i]][k] += groups.weights[i] * letters[k];
  }
  named_matrix cells{groups.rule.empty() ? "State" : "Group", "Letter", {}, hmm.alphabet().symbols};
  for (std::size_t group = 0; group < sums.size(); ++group) {
    const double total = std::accumulate(sums[group].begin(), sums[group].end(), 0.0);
    if (total == 0) continue;
    cells.rows.push_back(groups.names[group]);
    for (const double each : sums[group]) cells.values.push_back(each / total);
  }
  return cells;
}

}  // namespace dnadice::output::report
