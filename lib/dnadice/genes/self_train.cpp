#include <algorithm>

#include "dnadice/genes/genes.hpp"
#include "dnadice/genes/roles.hpp"
#include "dnadice/genes/seeded_model.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::genes {
namespace {

/// Evenly spaced parts of the contigs, of about 200 kb in all, each as a record.
genome sample_of(const genome& source) {
  constexpr std::uint64_t part = 5'000;
  const std::uint64_t step = std::max(part, source.bases.size() / 40);
  std::vector<std::pair<std::string, std::string>> parts;
  for (const contig& each : source.contigs) {
    const std::uint64_t end = each.first + each.length;
    for (std::uint64_t at = each.first / step * step; at < end; at += step) {
      const std::uint64_t from = std::max(at, each.first);
      const std::uint64_t to = std::min(at + part, end);
      if (from >= to) continue;
      parts.emplace_back(std::to_string(parts.size()),
                         letters(source, each.record, each.start + (from - each.first),
                                 each.start + (to - each.first)));
    }
  }
  return make_genome(parts);
}

/// The share of the letters that lie in seeds too long to be there by chance.
double coding_share(const strands& both, const hmm::model& start, genetic_code code) {
  constexpr std::uint64_t long_seed = 450;
  std::uint64_t covered = 0;
  for (const seed& each : find_seeds(both, usage_in(start, code), code)) {
    if (each.length() >= long_seed || (each.lacks_start && each.lacks_stop))
      covered += each.length();
  }
  return static_cast<double>(covered) / static_cast<double>(both[false].bases.size());
}

/// Also refuses what is no prokaryote. Less than 50 kb may differ too much from its genome to tell.
genetic_code choose_code(const genome& source, const hmm::model& start,
                         std::optional<genetic_code> given) {
  if (source.bases.size() < 50'000) return given.value_or(code_of(start));
  const genome sample = sample_of(source);
  const strands both(sample);
  genetic_code code = given.value_or(code_of(start));
  double share = coding_share(both, start, code);
  if (!given && code == genetic_code::bacterial) {
    const double with_tga = coding_share(both, start, genetic_code::mycoplasma);
    if (with_tga > share + 0.15) {
      code = genetic_code::mycoplasma;
      share = with_tga;
    }
  }
  if (share < 0.2) {
    throw error(
        "long open reading frames cover {:.0f}% of this sequence, but half or more of a "
        "bacterium's or archaeon's; the genes of a vertebrate or other eukaryote have introns, and "
        "need a spliced gene finder",
        100 * share);
  }
  return code;
}

/// Chains must be sorted, and share no letter.
std::vector<contig> without_repeats(std::vector<contig> windows) {
  std::ranges::stable_sort(windows, {}, &contig::first);
  std::vector<contig> merged;
  for (const contig& each : windows) {
    if (merged.empty() || merged.back().first + merged.back().length <= each.first) {
      merged.push_back(each);
    } else {
      contig& last = merged.back();
      last.length = std::max(last.length, each.first + each.length - last.first);
    }
  }
  return merged;
}

/// The letters around the starts of evenly spaced seeds. They hold all that is left to learn.
std::vector<contig> around_starts(const strands& both, std::span<const seed> seeds,
                                  std::size_t round, std::size_t rounds) {
  constexpr std::uint64_t flank = 100;
  const std::size_t count = std::min<std::size_t>(seeds.size(), 150 * (round + 1));
  std::vector<contig> windows;
  for (std::size_t k = 0; k < count; ++k) {
    const seed& each = seeds[(k * rounds + round) * seeds.size() / (count * rounds)];
    if (each.lacks_start) continue;
    const contig& chain = both[false].contigs[each.contig];
    const std::uint64_t middle =
        chain.start + (each.reverse ? both.mirrored(each.first) : each.first) - chain.first;
    windows.push_back(chain.within(middle - std::min(middle, flank), middle + flank));
  }
  return without_repeats(std::move(windows));
}

/// The seeds of the whole genome give better tables and rates than windows around starts would.
std::vector<std::string> settled_by_seeds(const hmm::model& hmm) {
  std::vector<std::string> references{"background.emit", "background.next.background",
                                      "background.next.stop3-"};
  for (const char* kind : {"typical", "atypical"}) {
    for (const int place : {1, 2, 3}) references.push_back(fmt::format("{}{}.emit", kind, place));
    references.push_back(fmt::format("{}3.next", kind));
  }
  std::erase_if(references, [&](const std::string& each) { return hmm.entries(each).empty(); });
  return references;
}

}  // namespace

hmm::model self_train(const genome& source, const hmm::model& start,
                      std::optional<genetic_code> code) {
  if (start.setting("self_train").value_or(0) == 0) {
    if (code && code != code_of(start)) {
      throw error("the model is trained for table {}, not {}", table_of(code_of(start)),
                  table_of(*code));
    }
    return start;
  }
  const genetic_code chosen = choose_code(source, start, code);
  const strands both(source);
  const std::vector<seed> seeds = find_seeds(both, usage_in(start, chosen), chosen);
  hmm::training_run run{seeded_model(start, both, seeds, chosen)};

  const hmm::training_options one_pass{.method = hmm::method::baum_welch,
                                       .iterations = 1,
                                       .pseudocount = 0,
                                       .anchor = 30,
                                       .freeze = settled_by_seeds(run.start)};
  constexpr std::size_t rounds = 4;
  for (std::size_t round = 0; round < rounds; ++round) {
    std::vector<contig> windows = around_starts(both, seeds, round, rounds);
    if (windows.empty()) continue;
    run = {run.start, run.fitted};
    hmm::training_set(source, std::move(windows), {}, one_pass).fit(run);
  }
  return run.fitted;
}

hmm::model self_train(const genome& source, std::optional<genetic_code> code) {
  return self_train(source, hmm::load_model("genes"), code);
}

}  // namespace dnadice::genes
