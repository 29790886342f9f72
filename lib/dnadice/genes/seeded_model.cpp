#include "dnadice/genes/seeded_model.hpp"

#include <algorithm>
#include <map>
#include <string>

#include "dnadice/em/parameters.hpp"
#include "dnadice/genes/roles.hpp"
#include "dnadice/sequence/cpg.hpp"

namespace dnadice::genes {
namespace {

/// The letters after a start codon that the `early` states stand for.
constexpr std::uint64_t early_letters = 15;

using counts_by_state = std::map<std::string, std::vector<double>>;

/// Genes that came from other species are mostly poorer in GC than their host's own.
std::span<const seed> poorest_in_gc(const strands& both, std::vector<seed>& seeds) {
  constexpr double share = 0.08;
  double letters = 0;
  for (seed& each : seeds) {
    each.score =
        count_cpg(both[false], {.first = each.left(both), .length = each.length()}).gc_share();
    letters += share * static_cast<double>(each.length());
  }
  std::ranges::stable_sort(seeds, {}, &seed::score);
  return {seeds.begin(), std::ranges::find_if(seeds, [&](const seed& each) {
            return (letters -= static_cast<double>(each.length())) < 0;
          })};
}

void count_genes(const strands& both, std::span<const seed> seeds, const codon_usage& usage,
                 double gc_share, counts_by_state& counts) {
  word_counts typical(with_gc_share(usage, gc_share + 0.01), 2000);
  word_counts atypical(with_gc_share(usage, gc_share - 0.08), 8000);
  word_counts early(with_gc_share(usage, gc_share - 0.04), 1000);
  for (const seed& each : seeds) {
    const std::uint64_t body = each.first + 3 + early_letters;
    if (!each.lacks_start) early.add(both[each.reverse], each.first + 3, body);
    typical.add(both[each.reverse], body, each.end - 3);
  }
  std::vector<seed> ranked(seeds.begin(), seeds.end());
  for (const seed& each : poorest_in_gc(both, ranked))
    atypical.add(both[each.reverse], each.first + 3 + early_letters, each.end - 3);
  for (std::size_t place = 0; place < 3; ++place) {
    counts[fmt::format("typical{}", place + 1)] = std::move(typical.ending_at[place]);
    counts[fmt::format("atypical{}", place + 1)] = std::move(atypical.ending_at[place]);
    counts[fmt::format("early{}", place + 1)] = std::move(early.ending_at[place]);
  }
}

void count_between_genes(const strands& both, std::span<const seed> seeds, double gc_share,
                         counts_by_state& counts) {
  word_counts between(random_usage(gc_share - 0.06), 1500);
  const auto add = [&](std::uint64_t first, std::uint64_t end) {
    between.add(both[false], first, end);
    between.add(both[true], both.mirrored(end), both.mirrored(first));
  };
  std::uint64_t reached = 0;
  for (const seed& each : seeds) {
    add(reached, each.left(both));
    reached = each.left(both) + each.length();
  }
  add(reached, both[false].bases.size());
  std::vector<double> all(word_counts::words);
  for (const std::vector<double>& place : between.ending_at)
    std::ranges::transform(all, place, all.begin(), std::plus());
  for (const char* name : {"background", "spacer", "leader"}) counts[name] = all;
}

/// Makes a visit to the background as long as the gaps between seeds, with `prior` more of its own.
void fit_gap_length(const hmm::model& hmm, const strands& both, std::span<const seed> seeds,
                    std::span<double> counts) {
  constexpr double prior = 50;
  const std::vector<std::size_t> staying = hmm.entries("background.next.background");
  if (staying.empty() || staying[0] == hmm::absent) return;
  double& stay = counts[staying[0]];
  double letters = prior * stay / (1 - stay);
  double gaps = prior;
  for (std::size_t k = 1; k < seeds.size(); ++k) {
    const std::uint64_t reached = seeds[k - 1].left(both) + seeds[k - 1].length();
    if (seeds[k].left(both) <= reached) continue;
    letters += static_cast<double>(seeds[k].left(both) - reached);
    ++gaps;
  }
  stay = (1 - stay) * letters / gaps;
}

}  // namespace

hmm::model seeded_model(const hmm::model& start, const strands& both, std::span<const seed> seeds,
                        genetic_code code) {
  counts_by_state words;
  const double gc_share = genome_gc_share(both[false]);
  count_genes(both, seeds, usage_in(start, code), gc_share, words);
  count_between_genes(both, seeds, gc_share, words);

  hmm::definition defined = start.definition();
  std::erase_if(defined.settings, [](const auto& each) { return each.first == "self_train"; });
  set_code(defined, code);
  std::vector<std::size_t> seeded;
  for (std::size_t i = 0; i < defined.states.size(); ++i) {
    auto* table = std::get_if<hmm::emission_definition>(&defined.states[i].emit);
    if (table == nullptr || !words.contains(defined.states[i].name)) continue;
    table->rows.clear();
    seeded.push_back(i);
  }

  // The emptied tables are 0 just where a word is forbidden.
  const hmm::model blank(defined);
  std::vector<double> counts = blank.parameters();
  for (const std::size_t i : seeded) {
    const std::vector<std::size_t> places = blank.entries(defined.states[i].name + ".emit");
    const std::vector<double>& own = words[defined.states[i].name];
    for (std::size_t word = 0; word < own.size(); ++word) {
      if (double& count = counts[places[word % places.size()]]; count > 0) count += own[word];
    }
  }
  const std::vector<double> smoothing = blank.smoothing(counts);
  for (const std::size_t i : smoothing.empty() ? std::span<std::size_t>() : seeded) {
    for (const std::size_t place : blank.entries(defined.states[i].name + ".emit"))
      counts[place] += smoothing[place];
  }
  fit_gap_length(blank, both, seeds, counts);
  em::normalise_rows(counts, blank.row_sizes());
  return blank.with_parameters(std::move(counts));
}

}  // namespace dnadice::genes
