#include <algorithm>
#include <functional>
#include <iterator>
#include <string_view>
#include <utility>

#include "dnadice/em/iterate.hpp"
#include "dnadice/hmm/islands.hpp"
#include "dnadice/hmm/islands/background.hpp"
#include "dnadice/hmm/islands/search.hpp"
#include "dnadice/hmm/islands/track_filler.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

constexpr std::string_view undepleted_state = "undepleted";

bool has_undepleted_state(const model& hmm) {
  return std::ranges::count(hmm.states(), undepleted_state, &state::name) > 0;
}

/// No path enters the state any more. What led to it is shared out among the other states.
model without_undepleted_state(const model& hmm) {
  if (!has_undepleted_state(hmm)) return hmm;
  const std::size_t closed =
      std::ranges::find(hmm.states(), undepleted_state, &state::name)->defined_by;
  std::vector<double> parameters = hmm.parameters();
  parameters[model::start_at(closed)] = 0;
  for (const state& each : hmm.states()) {
    const std::size_t entry = hmm.next_at(each.defined_by, closed);
    if (each.defined_by != closed && entry != absent) parameters[entry] = 0;
  }
  em::normalise_rows(parameters, hmm.row_sizes());
  return hmm.with_parameters(std::move(parameters));
}

/// Gaps count for nothing.
cpg_counts count_letters(const genome& source, const segment& span) {
  cpg_counts counts;
  for (const contig& each : contigs_of(source, span.record, span.start, span.end))
    counts += count_cpg(source, each.within(span.start, span.end));
  return counts;
}

std::vector<segment> runs_of(const model& hmm, const genome& source, std::size_t label,
                             std::optional<double> threshold) {
  if (threshold) return likely_runs(hmm, source, label, *threshold);
  std::vector<segment> runs;
  decode_viterbi(hmm, source, [&](std::span<const segment> more) {
    std::ranges::copy_if(more, std::back_inserter(runs),
                         [&](const segment& run) { return run.label == label; });
  });
  weigh_segments(hmm, source, runs);
  return runs;
}

/// The run without the gaps at its ends. One that crosses the origin of a ring gives two parts.
std::vector<island> parts_of(const genome& source, const segment& run) {
  std::vector<island> parts;
  const auto add = [&](std::uint64_t start, std::uint64_t end) {
    const std::span<const contig> contigs = contigs_of(source, run.record, start, end);
    if (contigs.empty()) return;
    const segment part{run.record, std::max(start, contigs.front().start),
                       std::min(end, contigs.back().start + contigs.back().length)};
    parts.push_back(
        {run.record, part.start, part.end, run.mean_posterior(), count_letters(source, part)});
  };
  add(run.start, run.end);
  const record& own = source.records[run.record];
  if (run.end > own.start + own.length) add(0, run.end - own.length);
  return parts;
}

bool has_island(std::span<const island> islands, std::size_t record) {
  return std::ranges::binary_search(islands, record, {}, &island::record);
}

}  // namespace

/// What becomes of each record: where it is searched, and by which model.
struct island_caller::plan {
  /// Spans that are run together.
  struct pass {
    std::optional<background> against;  ///< Nothing for the caller's own model.
    std::vector<segment> spans = {};
    std::uint64_t letters = 0;
  };

  const island_caller& caller;
  const genome& source;
  std::vector<pass> passes;
  unusual_records unusual;
  /// Records with as much CpG as an island, but too short to show a background.
  std::vector<std::pair<std::size_t, cpg_counts>> doubtful;

  plan(const island_caller& caller, const genome& source) : caller(caller), source(source) {
    const model& hmm = caller.model_;
    const island_search search(hmm);
    const bool adapts = hmm.setting("own_background") == 1;
    std::vector<std::optional<background>> backgrounds(source.records.size());
    std::vector<bool> withheld(source.records.size());
    for (std::size_t record = 0; record < source.records.size(); ++record) {
      if (adapts || caller.needs_depletion_)
        backgrounds[record] = background_of(source, contigs_of(source, record));
      if (caller.needs_depletion_) withheld[record] = check_depletion(record, backgrounds[record]);
    }
    if (!adapts && !has_undepleted_state(hmm) && !doubtful.empty()) {
      // This model cannot tell a short undepleted record from an island, but the built-in one can.
      const std::vector<island> confirmed = call_islands(load_model("human"), source);
      for (const auto& [record, counts] : doubtful)
        withheld[record] = !has_island(confirmed, record);
    }
    for (std::size_t record = 0; record < source.records.size(); ++record) {
      const std::optional<background>& own = backgrounds[record];
      if (withheld[record]) continue;
      if (adapts && own && own->is_weakly_depleted()) {
        ++unusual.weakly_depleted;
        add(own, island_search(model_against(*own, hmm, caller.label_)).spans(source, record));
      } else {
        add(std::nullopt, search.spans(source, record));
      }
    }
  }

  /// Whether the record's background shows that it has no islands.
  bool check_depletion(std::size_t record, const std::optional<background>& own) {
    if (own && !own->is_undepleted()) return false;
    cpg_counts counts;
    for (const contig& each : contigs_of(source, record)) counts += count_known(source, each);
    if (own) {
      unusual += {1, counts};
    } else if (counts.cpg_ratio() >= undepleted_ratio) {
      doubtful.emplace_back(record, counts);
    }
    return own.has_value();
  }

  void add(const std::optional<background>& against, const std::vector<segment>& spans) {
    // A pass copies its letters, and an unknown one takes tens of bytes.
    constexpr std::uint64_t most_letters = 1 << 23;
    for (const segment& span : spans) {
      const bool same_record = !passes.empty() && passes.back().spans.back().record == span.record;
      const bool same_model =
          same_record || (!passes.empty() && !passes.back().against && !against);
      const bool in_ring = same_record && source.records[span.record].circular;
      if (!in_ring && (!same_model || passes.back().letters > most_letters))
        passes.push_back({against});
      passes.back().spans.push_back(span);
      passes.back().letters += span.length();
    }
  }

  void run(const std::function<void(const model&, const excerpt&)>& visit) const {
    for (const pass& each : passes) {
      visit(
          each.against ? model_against(*each.against, caller.model_, caller.label_) : caller.model_,
          excerpt(source, each.spans));
    }
  }
};

unusual_records& unusual_records::operator+=(const unusual_records& more) {
  undepleted += more.undepleted;
  undepleted_counts += more.undepleted_counts;
  weakly_depleted += more.weakly_depleted;
  return *this;
}

island_caller::island_caller(const model& hmm, const island_options& options)
    : model_(options.keep_undepleted ? without_undepleted_state(hmm) : hmm),
      label_(options.label ? *options.label : hmm.label_index("island")),
      threshold_(options.threshold),
      min_length_(options.min_length.value_or(count_setting(hmm, "min_length"))),
      needs_depletion_(hmm.setting("needs_depletion") == 1 && !options.keep_undepleted) {
  if (!hmm.alphabet().is_dna()) throw error("CpG islands need a model of DNA");
  if (label_ >= hmm.labels().size()) throw error("the model has no label number {}", label_);
}

island_calls island_caller::operator()(const genome& source) const {
  const plan work(*this, source);
  island_calls calls{{}, work.unusual};
  work.run([&](const model& hmm, const excerpt& part) {
    // A tandem repeat may score as a flank does, with no CpG at all.
    const std::uint64_t fewest_cpgs = count_setting(hmm, "seed_cpg");
    const std::optional<double> threshold = threshold_ ? threshold_ : hmm.setting("threshold");
    for (segment run : runs_of(hmm, part.letters, label_, threshold)) {
      run.record = part.records[run.record];
      const std::vector<island> parts = parts_of(source, run);
      std::uint64_t length = 0;
      std::uint64_t cpgs = 0;
      for (const island& each : parts) {
        length += each.end - each.start;
        cpgs += each.counts.cpg;
      }
      if (length >= min_length_ && cpgs >= fewest_cpgs)
        calls.islands.insert(calls.islands.end(), parts.begin(), parts.end());
    }
  });
  std::ranges::sort(calls.islands, {},
                    [](const island& each) { return std::pair(each.record, each.start); });
  // In fewer letters, a high ratio is common by chance.
  constexpr std::uint64_t shortest_to_mention = 1000;
  for (const auto& [record, counts] : work.doubtful) {
    if (counts.length >= shortest_to_mention && !has_island(calls.islands, record))
      calls.unusual += {1, counts};
  }
  return calls;
}

void island_caller::decode(const genome& source, std::size_t other,
                           const segment_sink& sink) const {
  track_filler track(source, other, 0, sink);
  for (const island& each : (*this)(source).islands)
    track.add({each.record, each.start, each.end, label_});
  track.finish();
}

void island_caller::binned_posteriors(const genome& source, std::uint64_t bin,
                                      const segment_sink& sink) const {
  track_filler track(source, label_, bin, sink);
  plan(*this, source).run([&](const model& hmm, const excerpt& part) {
    hmm::binned_posteriors(hmm, part.letters, label_, bin, [&](std::span<const segment> bins) {
      for (const segment& each : bins)
        track.add({part.records[each.record], each.start, each.end, label_, each.mass});
    });
  });
  track.finish();
}

void island_caller::weigh(const genome& source, std::span<segment> segments) const {
  for (segment& each : segments) each.mass = 0;
  plan(*this, source).run([&](const model& hmm, const excerpt& part) {
    std::vector<segment> overlaps;
    std::vector<segment*> owners;
    for (const contig& chain : part.letters.contigs) {
      const std::size_t record = part.records[chain.record];
      auto each = std::ranges::partition_point(segments, [&](const segment& own) {
        return std::pair(own.record, own.end) <= std::pair(record, chain.start);
      });
      for (; each != segments.end() && each->record == record &&
             each->start < chain.start + chain.length;
           ++each) {
        const contig shared = chain.within(each->start, each->end);
        overlaps.push_back({chain.record, shared.start, shared.start + shared.length, label_});
        owners.push_back(&*each);
      }
    }
    weigh_segments(hmm, part.letters, overlaps);
    for (std::size_t k = 0; k < owners.size(); ++k) owners[k]->mass += overlaps[k].mass;
  });
}

std::vector<segment> island_caller::searched(const genome& source) const {
  const plan work(*this, source);
  std::vector<segment> all;
  for (const plan::pass& each : work.passes)
    all.insert(all.end(), each.spans.begin(), each.spans.end());
  return all;
}

std::vector<island> call_islands(const model& hmm, const genome& source,
                                 std::optional<std::size_t> label,
                                 std::optional<double> threshold) {
  return island_caller(hmm, {label, threshold})(source).islands;
}

}  // namespace dnadice::hmm
