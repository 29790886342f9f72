#include "dnadice/genes/open_frames.hpp"

#include <algorithm>
#include <array>

#include "dnadice/support/progress.hpp"

namespace dnadice::genes {
namespace {

std::array<char, 3> letters_of(unsigned codon) {
  return {"ACGT"[codon & 3U], "ACGT"[codon >> 2U & 3U], "ACGT"[codon >> 4U]};
}

std::uint64_t next_ambiguous(const genome& strand, std::uint64_t index) {
  const auto later = ambiguous_in(strand, index, strand.bases.size());
  return later.empty() ? UINT64_MAX : later.front().index;
}

class frame_scanner {
 public:
  frame_scanner(const strands& both, genetic_code code, std::uint64_t shortest)
      : both_(both), code_(code), shortest_(shortest) {
    for (unsigned codon = 0; codon < 64; ++codon) stops_[codon] = is_stop(letters_of(codon));
  }

  void scan(std::uint32_t number, bool reverse, std::vector<open_frame>& found) const {
    const genome& strand = both_[reverse];
    const contig& chain = both_[false].contigs[number];
    const std::uint64_t edge = reverse ? both_.mirrored(chain.first + chain.length) : chain.first;
    for (std::uint64_t phase = edge; phase < edge + 3; ++phase) {
      std::uint64_t first = phase;
      std::uint64_t end = phase;
      std::uint64_t ambiguous = next_ambiguous(strand, phase);
      while (end + 3 <= edge + chain.length) {
        bool stop = stops_[codon_at(strand, end)];
        if (ambiguous < end + 3) {
          stop = is_certain_stop(strand, end);
          ambiguous = next_ambiguous(strand, end + 3);
        }
        end += 3;
        // Most frames are short, so they end without a branch.
        if ((end - first) * stop >= shortest_)
          found.push_back({first, end, number, reverse, first == phase, false});
        first = std::max(first, end * stop);
      }
      if (end - first >= shortest_)
        found.push_back({first, end, number, reverse, first == phase, true});
    }
  }

 private:
  bool is_stop(std::array<char, 3> codon) const {
    return amino_acid({codon.data(), codon.size()}, code_) == '*';
  }

  bool is_certain_stop(const genome& strand, std::uint64_t index) const {
    std::array<char, 3> codon = letters_of(codon_at(strand, index));
    for (const ambiguous_letter& each : ambiguous_in(strand, index, 3))
      codon[each.index - index] = letter_of(each.bases);
    return is_stop(codon);
  }

  const strands& both_;
  genetic_code code_;
  std::uint64_t shortest_;
  std::array<bool, 64> stops_{};
};

}  // namespace

std::vector<open_frame> open_frames(const strands& both, genetic_code code,
                                    std::uint64_t shortest) {
  const frame_scanner scanner(both, code, shortest);
  std::vector<open_frame> found;
  for (std::uint32_t number = 0; number < both[false].contigs.size(); ++number) {
    check_stop();
    for (const bool reverse : {false, true}) scanner.scan(number, reverse, found);
  }
  return found;
}

}  // namespace dnadice::genes
