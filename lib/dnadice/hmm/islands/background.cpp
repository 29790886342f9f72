#include "dnadice/hmm/islands/background.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "dnadice/sequence/cpg.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The GC share whose odds are `factor` times those of `gc`.
double with_odds_times(double gc, double factor) { return gc * factor / (gc * factor + 1 - gc); }

/// Order 1: independent letters, but that only `cpg_ratio` of the CpGs stay.
emission_definition with_cpg_loss(double gc, double cpg_ratio) {
  const std::array<double, 4> shares{(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2};
  // What each pair gains from a lost CpG. Each row and column sums to 0, so letters keep their
  // shares.
  constexpr std::array<std::array<double, 4>, 4> gains{{{0, 0, 0, 0},         // AA AC AG AT
                                                        {0.5, 0.5, -1, 0},    // CA CC CG CT
                                                        {0, -0.5, 0.5, 0},    // GA GC GG GT
                                                        {-0.5, 0, 0.5, 0}}};  // TA TC TG TT
  const double lost = shares[1] * shares[2] * (1 - cpg_ratio);
  emission_definition table{1};
  for (std::size_t first = 0; first < 4; ++first) {
    for (std::size_t second = 0; second < 4; ++second)
      table.rows.push_back(shares[second] + gains[first][second] * lost / shares[first]);
  }
  return table;
}

}  // namespace

bool background::is_undepleted() const { return cpg_ratio >= std::max(undepleted_ratio, 1.5 * gc); }

bool background::is_weakly_depleted() const {
  return gc > 0.2 && gc < 0.5 && cpg_ratio > gc && !is_undepleted();
}

cpg_counts count_known(const genome& source, const contig& letters) {
  cpg_counts counts = count_cpg(source, letters);
  counts.length -= ambiguous_in(source, letters.first, letters.length).size();
  return counts;
}

std::optional<background> background_of(const genome& source, std::span<const contig> contigs) {
  constexpr std::uint64_t shortest = 20'000;
  constexpr std::uint64_t window = 1000;
  constexpr std::uint64_t most_windows = 1000;
  if (contigs.empty()) return std::nullopt;
  // Contigs lie end to end, so a window of masked sequence is as full as any other.
  const std::uint64_t first = contigs.front().first;
  const std::uint64_t length = contigs.back().first + contigs.back().length - first;
  if (length < shortest) return std::nullopt;
  const std::uint64_t windows = std::min(length / window, most_windows);
  std::vector<double> gc;
  std::vector<double> ratios;
  for (std::uint64_t k = 0; k < windows; ++k) {
    const cpg_counts counts =
        count_known(source, {.first = first + k * (length / windows), .length = window});
    if (counts.length < window / 2) continue;
    gc.push_back(counts.gc_share());
    ratios.push_back(counts.cpg_ratio());
  }
  if (gc.size() < shortest / window / 2) return std::nullopt;
  return background{median_of(std::move(gc)), median_of(std::move(ratios))};
}

model model_against(const background& own, const model& like, std::size_t island_label) {
  if (like.labels().size() != 2)
    throw error("a model with own_background needs two labels, not {}", like.labels().size());
  const std::string& island = like.labels()[island_label];
  const std::string& other = like.labels()[1 - island_label];
  // `plain` is the background. `rich` takes its GC-rich stretches, so that GC alone makes no
  // island. `core` has nearly as much GC as `rich`, and nearly all of its CpGs.
  const emission_definition plain = with_cpg_loss(own.gc, own.cpg_ratio);
  const emission_definition rich = with_cpg_loss(with_odds_times(own.gc, 1.45), own.cpg_ratio);
  const emission_definition core = with_cpg_loss(with_odds_times(own.gc, 1.35), 0.95);
  // Each is left once in its mean length. Entering an island takes 14 nats of evidence.
  constexpr double leave_plain = 1.0 / 1000;
  constexpr double leave_rich = 1.0 / 250;
  constexpr double leave_core = 1.0 / 2000;
  constexpr double enter = 1e-6;
  definition defined{
      .states =
          {{.name = "plain",
            .label = other,
            .start = 0.798,
            .next = {{"plain", 1 - leave_plain - enter}, {"rich", leave_plain}, {"core", enter}},
            .emit = plain},
           {.name = "rich",
            .label = other,
            .start = 0.2,
            .next = {{"plain", leave_rich}, {"rich", 1 - leave_rich - enter}, {"core", enter}},
            .emit = rich},
           {.name = "core",
            .label = island,
            .start = 0.002,
            .next = {{"plain", leave_core}, {"core", 1 - leave_core}},
            .emit = core}},
      .settings = like.definition().settings};
  // Labels are numbered in the order of the states.
  if (island_label == 0) std::swap(defined.states.front(), defined.states.back());
  std::erase_if(defined.settings, [](const auto& setting) {
    return setting.first.starts_with("seed_") || setting.first == "discriminative" ||
           setting.first == "threshold";
  });
  // No labels have taught this model about repeats, so only what it is sure of is called.
  defined.settings.emplace_back("threshold", 0.8);
  return model(std::move(defined));
}

}  // namespace dnadice::hmm
