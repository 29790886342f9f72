#pragma once

#include "dnadice/sequence/genome.hpp"

namespace dnadice {

/// Of IUPAC letters, in upper case.
std::string reverse_complement(std::string_view letters);

/// The other strand of a whole genome. Letter i of its `bases` pairs with letter `size() - 1 - i`
/// of the original, so its records come in the opposite order.
genome reverse_strand(const genome& source);

/// The same contigs, or parts of them, in `reverse_strand(source)`.
std::vector<contig> on_reverse_strand(const genome& source, std::span<const contig> chains);

}  // namespace dnadice
