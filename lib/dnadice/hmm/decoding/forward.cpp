#include "dnadice/hmm/forward.hpp"

#include "dnadice/hmm/decoding/schedules/sparse_model.hpp"

namespace dnadice::hmm {

void for_emissions(
    const model& hmm, const genome& source,
    const std::function<void(const contig&, std::uint64_t, std::span<const double>)>& visit) {
  const sparse_model compiled(hmm, {&source, chain_job::likelihood});
  const std::vector<weight_table> tables = compiled.tables(hmm);
  for (const contig& chain : source.contigs) {
    std::uint64_t position = chain.start;
    compiled.for_rows(tables, chain, [&](std::span<const double> rows) {
      for (std::size_t at = 0; at < rows.size(); at += hmm.size())
        visit(chain, position++, rows.subspan(at, hmm.size()));
    });
  }
}

}  // namespace dnadice::hmm
