#include "dnadice/hmm/training/labels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "dnadice/sequence/intervals/interval_matcher.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

constexpr remedy one_label_for_all{"label", "gives every line one label"};

/// An interval of a source begins or ends. `within` counts as a source with a label of its own.
struct edge {
  std::uint64_t position;
  int change;
  std::size_t source;
  std::size_t label;
};

/// From `start` to the next one's, the bases of a record have this constraint.
struct stage {
  std::uint64_t start;
  std::uint16_t constraint;
  double strength = 1;
  std::vector<std::uint16_t> alternatives = {};
};

using edges_by_record = std::map<std::string_view, std::vector<edge>>;

edges_by_record collect_edges(const labelling& known, const std::vector<std::string>& labels) {
  edges_by_record edges;
  const auto add = [&](const region& interval, std::size_t source, std::size_t label) {
    edges[interval.name].push_back({interval.start, 1, source, label});
    edges[interval.name].push_back({interval.end, -1, source, label});
  };
  for (std::size_t source = 0; source < known.sources.size(); ++source) {
    for (const region& interval : known.sources[source].intervals) {
      const auto label = std::ranges::find(labels, interval.label);
      if (label == labels.end()) {
        throw error(one_label_for_all, "{}:{}: expected one of the model's labels ({}), not '{}'",
                    known.sources[source].name, interval.line, fmt::join(labels, ", "),
                    interval.label);
      }
      add(interval, source, label - labels.begin());
    }
  }
  if (known.within) {
    for (const region& interval : *known.within) add(interval, known.sources.size(), labels.size());
  }
  return edges;
}

std::vector<stage> count_votes(const labelling& known, std::vector<edge>& edges,
                               std::size_t label_count, std::uint16_t unlabelled) {
  std::ranges::stable_sort(edges, {}, &edge::position);
  std::map<std::size_t, std::map<std::size_t, int>> open;  // Intervals, by label and source.
  std::vector<stage> stages{{0, known.within ? std::uint16_t{0} : unlabelled}};
  for (const edge& each : edges) {
    const int depth = open[each.label][each.source] += each.change;
    if (depth == 0) open[each.label].erase(each.source);
    if (open[each.label].empty()) open.erase(each.label);
    if (&each != &edges.back() && (&each + 1)->position == each.position) continue;
    stage& now = stages.emplace_back(stage{each.position, 0});
    if (known.within && !open.contains(label_count)) continue;
    if (open.size() == open.count(label_count)) now.constraint = unlabelled;
    for (const auto& [label, sources] : open) {
      if (label == label_count || sources.size() < known.votes) continue;
      if (now.constraint == 0) {
        now.constraint = label + 1;
      } else {
        now.alternatives.push_back(label + 1);
      }
      now.strength = std::max(now.strength, static_cast<double>(1 + sources.size() - known.votes));
    }
  }
  return stages;
}

/// With only the lines that lie in the genome, under its records' own names.
labelling placed_in(const genome& source, labelling known) {
  for (labelling::source& each : known.sources)
    each.intervals = match_intervals(each.intervals, source);
  if (known.within) known.within = match_intervals(*known.within, source);
  return known;
}

}  // namespace

std::vector<std::string> labelling::names() const {
  std::set<std::string> distinct;
  if (unlabelled) distinct.insert(*unlabelled);
  for (const source& each : sources) {
    for (const region& interval : each.intervals) {
      if (interval.label.empty())
        throw error(one_label_for_all, "{}:{}: expected a label in column 4", each.name,
                    interval.line);
      distinct.insert(interval.label);
    }
  }
  return {distinct.begin(), distinct.end()};
}

std::vector<constrained_span> to_constraints(const labelling& given, const model& hmm,
                                             const genome& source) {
  const labelling known = placed_in(source, given);
  const std::vector<std::string>& labels = hmm.labels();
  const std::uint16_t unlabelled = known.unlabelled ? hmm.label_index(*known.unlabelled) + 1 : 0;
  std::map<std::string_view, std::vector<stage>> stages;
  for (auto& [name, edges] : collect_edges(known, labels))
    stages[name] = count_votes(known, edges, labels.size(), unlabelled);
  const std::vector<stage> unmentioned{{0, known.within ? std::uint16_t{0} : unlabelled}};

  std::vector<constrained_span> spans;
  for (const contig& chain : source.contigs) {
    const auto found = stages.find(source.records[chain.record].name);
    const std::vector<stage>& own = found == stages.end() ? unmentioned : found->second;
    auto now = std::prev(std::ranges::upper_bound(own, chain.start, {}, &stage::start));
    for (; now != own.end() && now->start < chain.start + chain.length; ++now) {
      const contig part =
          chain.within(now->start, now + 1 == own.end() ? UINT64_MAX : (now + 1)->start);
      if (now->constraint != 0 && part.length > 0)
        spans.push_back({part.first, part.length, now->constraint,
                         std::exp(-known.cost * now->strength), now->alternatives});
    }
  }
  return spans;
}

}  // namespace dnadice::hmm
