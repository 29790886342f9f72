#include "dnadice/hmm/islands/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/sequence/cpg.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::hmm {
namespace {

/// Copies letters to the index `to` of packed bases that are 0 from there on.
void copy_bases(const packed_bases& from, const contig& letters, std::uint8_t* bytes,
                std::uint64_t to) {
  constexpr std::uint64_t window = 28;
  for (std::uint64_t done = 0; done < letters.length; done += window) {
    const std::uint64_t mask =
        (std::uint64_t{1} << 2 * std::min(window, letters.length - done)) - 1;
    std::uint8_t* place = bytes + (to + done) / 4;
    const std::uint64_t bits = *place | (from.window(letters.first + done) & mask) << 2 * (to % 4);
    std::memcpy(place, &bits, sizeof bits);
  }
}

/// What a gap is taken to hold. Repeats are poorer in G and C than islands are, and if they
/// favoured no state, masking them would make weak islands. More A and T would lose real ones.
base_set gap_letter(std::uint64_t offset) { return bases_of(offset % 16 == 7 ? 'W' : 'N'); }

}  // namespace

std::uint64_t count_setting(const model& hmm, std::string_view key) {
  constexpr double largest = 1e6;
  const double value = hmm.setting(key).value_or(0);
  if (!(value >= 0 && value <= largest) || value != std::floor(value))
    throw error("the model's {} is {}, not a whole number up to a million", key, value);
  return static_cast<std::uint64_t>(value);
}

island_search::island_search(const model& hmm)
    : seed_cpg_(count_setting(hmm, "seed_cpg")),
      seed_length_(count_setting(hmm, "seed_length")),
      reach_(count_setting(hmm, "reach")) {
  if (seed_length_ < 2 * seed_cpg_)
    throw error("the model's seed_length of {} cannot hold {} CpGs", seed_length_, seed_cpg_);
}

std::vector<segment> island_search::around_seeds(const genome& source, std::size_t record) const {
  const std::vector<std::uint64_t> cpgs = cpg_positions(source, record);
  std::vector<segment> near;
  for (std::size_t last = seed_cpg_ - 1; last < cpgs.size(); ++last) {
    const std::uint64_t start = cpgs[last + 1 - seed_cpg_];
    const std::uint64_t end = cpgs[last] + 2;
    if (end - start > seed_length_) continue;
    if (near.empty() || near.back().end + reach_ < start)
      near.push_back({record, start - std::min(start, reach_)});
    near.back().end = end + reach_;
  }
  return near;
}

std::vector<segment> island_search::spans(const genome& source, std::size_t record) const {
  // A ring is run whole, as a seed may lie across its origin.
  const bool whole = seed_cpg_ == 0 || source.records[record].circular;
  std::vector<segment> chains;
  for (const segment& wanted :
       whole ? std::vector<segment>{{record, 0, UINT64_MAX}} : around_seeds(source, record)) {
    const std::span<const contig> contigs = contigs_of(source, record, wanted.start, wanted.end);
    for (const contig& each : contigs) {
      const contig part = each.within(wanted.start, wanted.end);
      if (&each == contigs.data() || chains.back().end + reach_ < part.start)
        chains.push_back({record, part.start});
      chains.back().end = part.start + part.length;
    }
  }
  return chains;
}

excerpt::excerpt(const genome& source, std::span<const segment> spans) {
  std::uint64_t total = 0;
  for (const segment& span : spans) total += span.length();
  std::uint8_t* bytes = letters.bases.extend(total);
  std::fill_n(bytes, (total + 3) / 4, 0);

  std::uint64_t at = 0;
  for (const segment& span : spans) {
    if (records.empty() || records.back() != span.record) {
      records.push_back(span.record);
      letters.records.push_back(source.records[span.record]);
    }
    const contig& chain =
        letters.contigs.emplace_back(contig{records.size() - 1, span.start, at, span.length()});
    for (const contig& each : contigs_of(source, span.record, span.start, span.end)) {
      const contig part = each.within(span.start, span.end);
      for (std::uint64_t k = 0; at < chain.first + part.start - chain.start; ++at, ++k)
        letters.ambiguous.push_back({at, gap_letter(k)});
      copy_bases(source.bases, part, bytes, at);
      for (const ambiguous_letter& letter : ambiguous_in(source, part.first, part.length))
        letters.ambiguous.push_back({at + letter.index - part.first, letter.bases});
      at += part.length;
    }
  }
}

}  // namespace dnadice::hmm
