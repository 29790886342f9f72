#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "dnadice/genes/genetic_code.hpp"
#include "dnadice/sequence/genome.hpp"
#include "dnadice/sequence/strand.hpp"

namespace dnadice::genes {

/// A codon as `packed_bases` holds it: the first base in the lowest bits.
constexpr unsigned codon_of(std::string_view letters) {
  constexpr std::string_view bases = "ACGT";
  return bases.find(letters[0]) + 4 * bases.find(letters[1]) + 16 * bases.find(letters[2]);
}
inline unsigned codon_at(const genome& strand, std::uint64_t index) {
  return strand.bases.window(index) & 63U;
}

/// A genome and its reverse complement, so that one loop serves both. It refers to the genome.
class strands {
 public:
  explicit strands(const genome& source) : forward_(source), reverse_(reverse_strand(source)) {}

  const genome& operator[](bool reverse) const { return reverse ? reverse_ : forward_; }
  /// Where a boundary between two bases lies on the other strand.
  std::uint64_t mirrored(std::uint64_t boundary) const { return forward_.bases.size() - boundary; }

 private:
  const genome& forward_;
  genome reverse_;
};

/// Codons of one contig in which only the last may be a stop.
struct open_frame {
  std::uint64_t first;  ///< [first, end) in the `bases` of its own strand.
  std::uint64_t end;
  std::uint32_t contig;  ///< Of the forward strand.
  bool reverse;
  bool lacks_start;  ///< It begins at the edge of the contig.
  bool lacks_stop;

  std::uint64_t length() const { return end - first; }
  /// Its lowest index on the forward strand.
  std::uint64_t left(const strands& both) const { return reverse ? both.mirrored(end) : first; }
};

/// The maximal open frames of both strands that have at least `shortest` letters, contig by contig.
/// A codon with ambiguous letters is a stop only if each of its readings is.
std::vector<open_frame> open_frames(const strands& both, genetic_code code, std::uint64_t shortest);

}  // namespace dnadice::genes
