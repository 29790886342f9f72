#include "dnadice/output/islands.hpp"

#include <cmath>

#include "dnadice/output/bed.hpp"
#include "dnadice/output/fasta.hpp"
#include "dnadice/output/gff3.hpp"

namespace dnadice::output {

island_writer::island_writer(output_file& out, island_format format) : out_(out), format_(format) {
  if (format == island_format::gff3) write_gff3_header(out);
}

void island_writer::write(const genome& source, std::span<const hmm::island> islands) {
  constexpr std::array<std::string_view, 3> kinds{"island", "shore", "shelf"};
  for (const hmm::island& each : islands) {
    const std::string& record = source.records[each.record].name;
    const std::string name = fmt::format("{}_{}", kinds[each.kind], ++written_[each.kind]);
    const cpg_counts& counts = each.counts;
    const std::string gc = fmt::format("{:.3f}", counts.gc_share());
    const std::string ratio = fmt::format("{:.3f}", counts.cpg_ratio());
    const long thousandths = std::lround(1000 * each.confidence.value_or(0));
    if (format_ == island_format::bed) {
      write_bed(out_, record, each.start, each.end,
                fmt::format("{}\t{}\t.\t{}\t{}\t{}\t{}", name, thousandths, counts.length,
                            counts.cpg, gc, ratio));
    } else if (format_ == island_format::gff3) {
      write_gff3(out_, {record,
                        each.kind == hmm::island::core ? "CpG_island" : "flanking_region",
                        each.start,
                        each.end,
                        each.confidence ? std::optional(static_cast<double>(thousandths) / 1000)
                                        : std::nullopt,
                        {{"ID", name},
                         {"Name", name},
                         {"length", std::to_string(counts.length)},
                         {"cpg", std::to_string(counts.cpg)},
                         {"gc", gc},
                         {"observed_expected", ratio}}});
    } else if (each.kind == hmm::island::core) {
      out_.write(fasta_record(fmt::format("{} {}:{}-{}", name, record, each.start + 1, each.end),
                              letters(source, each.record, each.start, each.end)));
    }
  }
}

}  // namespace dnadice::output
