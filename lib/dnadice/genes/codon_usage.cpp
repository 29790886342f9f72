#include "dnadice/genes/codon_usage.hpp"

#include <algorithm>
#include <cmath>

#include "dnadice/em/parameters.hpp"
#include "dnadice/genes/open_frames.hpp"
#include "dnadice/genes/roles.hpp"

namespace dnadice::genes {
namespace {

unsigned base_in(unsigned codon, unsigned place) { return codon >> 2 * place & 3U; }
bool is_gc(unsigned base) { return base == 1 || base == 2; }

codon_usage normalised(codon_usage usage) {
  em::normalise_rows(usage, std::array{usage.size()});
  return usage;
}

codon_usage tilted(codon_usage usage, double log_odds) {
  constexpr std::array slopes{0.4, 0.2, 1.0};
  for (unsigned codon = 0; codon < 64; ++codon) {
    for (unsigned place = 0; place < 3; ++place) {
      if (is_gc(base_in(codon, place))) usage[codon] *= std::exp(slopes[place] * log_odds);
    }
  }
  return normalised(usage);
}

double gc_share_of(const codon_usage& usage) {
  double share = 0;
  for (unsigned codon = 0; codon < 64; ++codon) {
    for (unsigned place = 0; place < 3; ++place)
      share += is_gc(base_in(codon, place)) ? usage[codon] / 3 : 0;
  }
  return share;
}

}  // namespace

codon_usage usage_in(const hmm::model& hmm, genetic_code code) {
  const std::array states{state_named(hmm, "typical1"), state_named(hmm, "typical2"),
                          state_named(hmm, "typical3")};
  codon_usage usage{};
  for (unsigned codon = 0; codon < 64; ++codon) {
    usage[codon] = 1;
    for (unsigned place = 0, context = 0; place < 3; ++place) {
      usage[codon] *= hmm.emit(states[place], context, base_in(codon, place));
      context = 4 * context + base_in(codon, place);
    }
  }
  usage[codon_of("TGA")] = code == genetic_code::mycoplasma ? usage[codon_of("TGG")] : 0;
  return normalised(usage);
}

codon_usage random_usage(double gc_share) {
  codon_usage usage{};
  for (unsigned codon = 0; codon < 64; ++codon) {
    usage[codon] = 1;
    for (unsigned place = 0; place < 3; ++place)
      usage[codon] *= (is_gc(base_in(codon, place)) ? gc_share : 1 - gc_share) / 2;
  }
  return usage;
}

codon_usage with_gc_share(const codon_usage& usage, double gc_share) {
  double log_odds = 0;
  for (int halving = 0; halving < 12; ++halving)
    log_odds += std::ldexp(gc_share_of(tilted(usage, log_odds)) < gc_share ? 2 : -2, -halving);
  return tilted(usage, log_odds);
}

word_counts::word_counts(const codon_usage& usage, double codons) {
  static_assert(hmm::highest_order == 5, "a word is one whole codon and parts of its neighbours");
  for (unsigned place = 0; place < 3; ++place) {
    const unsigned head_bits = 2 * (place + 1);
    codon_usage whole{};
    codon_usage heads{};
    codon_usage tails{};
    for (unsigned codon = 0; codon < 64; ++codon) {
      const unsigned word = 16 * base_in(codon, 0) + 4 * base_in(codon, 1) + base_in(codon, 2);
      whole[word] = usage[codon];
      heads[word >> (6 - head_bits)] += usage[codon];
      tails[word % (64U >> head_bits)] += usage[codon];
    }
    for (unsigned word = 0; word < words; ++word) {
      ending_at[place].push_back(codons * tails[word >> (head_bits + 6)] *
                                 whole[word >> head_bits & 63U] * heads[word % (1U << head_bits)]);
    }
  }
}

void word_counts::add(const genome& strand, std::uint64_t first, std::uint64_t end) {
  std::size_t word = 0;
  for (std::uint64_t at = first - std::min(first, hmm::highest_order); at < first; ++at)
    word = 4 * word + strand.bases[at];
  for (std::uint64_t at = first; at + 3 <= end; at += 3) {
    const unsigned codon = codon_at(strand, at);
    for (unsigned place = 0; place < 3; ++place) {
      word = (4 * word + base_in(codon, place)) % words;
      ++ending_at[place][word];
    }
  }
}

}  // namespace dnadice::genes
