#pragma once

#include <vector>

#include "dnadice/genes/codon_usage.hpp"
#include "dnadice/genes/open_frames.hpp"

namespace dnadice::genes {

/// A likely gene, found before there is a model of the genome.
struct seed : open_frame {
  double score;  ///< The log-odds of its codons against independent letters.
};

/// Of the unambiguous letters, kept within the range that genomes have.
double genome_gc_share(const genome& source);

/// The open frames whose codons are most like `usage`, once that suits the genome's GC share. Each
/// runs from its best start codon, and has little overlap with better ones. They are in the order
/// of the forward strand.
std::vector<seed> find_seeds(const strands& both, const codon_usage& usage, genetic_code code);

}  // namespace dnadice::genes
