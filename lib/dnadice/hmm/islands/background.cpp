#include "dnadice/hmm/islands/background.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "dnadice/em/iterate.hpp"
#include "dnadice/sequence/cpg.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Order 1, with the odds of G or C raised by a factor.
emission_definition dinucleotides(double gc, double gc_factor, double cpg_ratio) {
  const double strong = gc * gc_factor / (gc * gc_factor + 1 - gc) / 2;
  const std::array<double, 4> shares{0.5 - strong, strong, strong, 0.5 - strong};
  // Where the lost CpGs go, by first and second letter. No letter's share changes.
  constexpr std::array<double, 16> gains{0, 0,    0,   0, 0.5,  0.5, -1, 0,
                                         0, -0.5, 0.5, 0, -0.5, 0,   0.5};
  const double lost = strong * strong * (1 - cpg_ratio);
  std::vector<double> rows(gains.size());
  for (std::size_t pair = 0; pair < rows.size(); ++pair)
    rows[pair] = shares[pair / 4] * shares[pair % 4] + gains[pair] * lost;
  em::normalise_rows(rows, std::vector<std::size_t>(4, 4));
  return {1, std::move(rows)};
}

}  // namespace

bool background::is_undepleted() const { return cpg_ratio >= std::max(undepleted_ratio, 1.5 * gc); }

bool background::is_weakly_depleted() const {
  return gc > 0.2 && gc < 0.5 && cpg_ratio > gc && !is_undepleted();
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
  std::vector<double> gc(windows);
  std::vector<double> ratios(windows);
  for (std::uint64_t k = 0; k < windows; ++k) {
    const cpg_counts counts =
        count_cpg(source, {.first = first + k * (length / windows), .length = window});
    gc[k] = counts.gc_share();
    ratios[k] = counts.cpg_ratio();
  }
  return background{median_of(std::move(gc)), median_of(std::move(ratios))};
}

model model_against(const background& own, const model& like, std::size_t island_label) {
  constexpr double entry = 1e-6;
  if (like.labels().size() != 2)
    throw error("a model with own_background needs two labels, not {}", like.labels().size());
  const std::string& island = like.labels()[island_label];
  const std::string& other = like.labels()[1 - island_label];
  // Short GC-rich stretches have a state of their own, so that GC alone makes no island.
  definition defined{
      .states = {{.name = "plain",
                  .label = other,
                  .start = 0.798,
                  .next = {{"plain", 0.999 - entry}, {"rich", 0.001}, {"core", entry}},
                  .emit = dinucleotides(own.gc, 1, own.cpg_ratio)},
                 {.name = "rich",
                  .label = other,
                  .start = 0.2,
                  .next = {{"plain", 0.004}, {"rich", 0.996 - entry}, {"core", entry}},
                  .emit = dinucleotides(own.gc, 1.45, own.cpg_ratio)},
                 {.name = "core",
                  .label = island,
                  .start = 0.002,
                  .next = {{"plain", 0.0005}, {"core", 0.9995}},
                  .emit = dinucleotides(own.gc, 1.35, 0.95)}},
      .settings = like.definition().settings};
  if (island_label == 0) std::swap(defined.states.front(), defined.states.back());
  std::erase_if(defined.settings, [](const auto& setting) {
    return setting.first.starts_with("seed_") || setting.first == "discriminative";
  });
  return model(std::move(defined));
}

}  // namespace dnadice::hmm
