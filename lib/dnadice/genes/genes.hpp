// The protein-coding genes of a bacterium or archaeon:
//
//   const hmm::model trained = genes::self_train(source);
//   for (const genes::gene& each : genes::find_genes(trained, source)) …
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "dnadice/genes/genetic_code.hpp"
#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::genes {

/// Whole codons, the stop codon included.
struct gene {
  std::size_t record = 0;
  std::uint64_t start = 0;  ///< [start, end) from 0, on the forward strand.
  std::uint64_t end = 0;    ///< Past the end of a ring, for a gene across its origin.
  char strand = '+';
  bool lacks_start = false;  ///< A gap or the end of the record cuts off its start codon.
  bool lacks_stop = false;
  double confidence = 0;        ///< That a gene has this stop codon.
  double start_confidence = 0;  ///< That it starts here, if it is a gene.

  std::uint64_t length() const { return end - start; }
  bool operator==(const gene&) const = default;
};

/// Fits a gene model to a genome. A model without `self_train = true` is returned as it is, and the
/// result has no such key. Without a `code`, the genome's open reading frames decide. Throws an
/// `error` if there are too few of them for a bacterium or archaeon.
hmm::model self_train(const genome& source, const hmm::model& start,
                      std::optional<genetic_code> code = {});
/// The same from the built-in model `genes`.
hmm::model self_train(const genome& source, std::optional<genetic_code> code = {});

/// The code whose stop codons a gene model forbids within genes.
genetic_code code_of(const hmm::model& hmm);

/// Below one half, since a gene that is missed costs its user more than one too many.
inline constexpr double default_threshold = 0.25;

/// The genes whose confidence reaches `threshold`, in the order of records and starts.
std::vector<gene> find_genes(const hmm::model& hmm, const genome& source,
                             double threshold = default_threshold);

/// A gene, or the part of one on either side of a ring's origin.
struct gene_part {
  std::size_t record;
  std::uint64_t start;
  std::uint64_t end;
  std::size_t gene;  ///< An index in the genes.

  auto operator<=>(const gene_part&) const = default;
};

/// For formats that have no rings. They are sorted.
std::vector<gene_part> linear_parts(const genome& source, std::span<const gene> found);

/// A gene's letters, on its own strand.
std::string coding_sequence(const genome& source, const gene& found);
/// Empty if it lacks one.
std::string start_codon(const genome& source, const gene& found);
/// A start codon gives M, and the stop codon nothing.
std::string protein(const genome& source, const gene& found, genetic_code code);

}  // namespace dnadice::genes
