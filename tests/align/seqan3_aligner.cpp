#include "align/seqan3_aligner.hpp"

// Clang cannot parse the aligner of SeqAn3 3.2, so clang-tidy is shown none of this file.
#ifndef __clang_analyzer__

#include <seqan3/alignment/pairwise/align_pairwise.hpp>
#include <seqan3/alignment/scoring/nucleotide_scoring_scheme.hpp>
#include <seqan3/alphabet/nucleotide/dna4.hpp>

namespace dnadice::testing {

int seqan3_score(std::string_view query, std::string_view target, const align::scores& weights,
                 bool semiglobal) {
  namespace option = seqan3::align_cfg;
  const auto bases = [](std::string_view letters) {
    std::vector<seqan3::dna4> result;
    for (const char letter : letters) result.push_back(seqan3::dna4().assign_char(letter));
    return result;
  };
  seqan3::nucleotide_scoring_scheme<> scheme;
  for (const seqan3::dna4 a : bases("ACGT")) {
    for (const seqan3::dna4 b : bases("ACGT"))
      scheme.score(a, b) = weights(b.to_char(), a.to_char());
  }
  const auto configuration =
      option::method_global{option::free_end_gaps_sequence1_leading{semiglobal},
                            option::free_end_gaps_sequence2_leading{false},
                            option::free_end_gaps_sequence1_trailing{semiglobal},
                            option::free_end_gaps_sequence2_trailing{false}} |
      option::scoring_scheme{scheme} |
      option::gap_cost_affine{option::open_score(-weights.gap),
                              option::extension_score(-weights.space)} |
      option::output_score{};
  std::vector pairs{std::pair(bases(target), bases(query))};
  auto results = seqan3::align_pairwise(pairs, configuration);
  return (*results.begin()).score();
}

}  // namespace dnadice::testing

#endif
