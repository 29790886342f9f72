#include "dnadice/output/islands.hpp"

#include <cmath>

#include "dnadice/output/bed.hpp"
#include "dnadice/output/fasta.hpp"
#include "dnadice/output/gff3.hpp"

namespace dnadice::output {

island_writer::island_writer(output_file& out, island_format format, bool shores)
    : out_(out), format_(format), shores_(shores) {
  if (format == island_format::gff3) write_gff3_header(out);
}

void island_writer::write(const genome& source, std::span<const hmm::island> islands) {
  constexpr std::array<std::string_view, 3> kinds{"island", "shore", "shelf"};
  const std::size_t earlier = written_[hmm::island::core];
  names_.clear();
  for (const hmm::island& each : islands) {
    const std::string& record = source.records[each.record].name;
    const std::string& name =
        names_.emplace_back(fmt::format("{}_{}", kinds[each.kind], ++written_[each.kind]));
    const std::string owner =
        each.kind == hmm::island::core ? name : fmt::format("island_{}", earlier + each.owner + 1);
    const std::uint64_t length = each.end - each.start;
    const cpg_counts& counts = each.counts;
    const std::string gc = fmt::format("{:.3f}", counts.gc_share());
    const std::string ratio = fmt::format("{:.3f}", counts.cpg_ratio());
    const long thousandths = std::lround(1000 * each.confidence.value_or(0));
    if (format_ == island_format::bed) {
      write_bed(out_, record, each.start, each.end,
                fmt::format("{}\t{}\t.\t{}\t{}\t{}\t{}{}", name, thousandths, length, counts.cpg,
                            gc, ratio, shores_ ? '\t' + owner : ""));
    } else if (format_ == island_format::gff3) {
      gff3_feature feature{
          record,
          each.kind == hmm::island::core ? "CpG_island" : "flanking_region",
          each.start,
          each.end,
          each.confidence ? std::optional(static_cast<double>(thousandths) / 1000) : std::nullopt,
          {{"ID", name},
           {"Name", name},
           {"length", std::to_string(length)},
           {"cpg", std::to_string(counts.cpg)},
           {"gc", gc},
           {"observed_expected", ratio}}};
      if (each.kind != hmm::island::core) feature.attributes.emplace_back("island", owner);
      write_gff3(out_, feature);
    } else if (each.kind == hmm::island::core) {
      out_.write(fasta_record(fmt::format("{} {}:{}-{}", name, record, each.start + 1, each.end),
                              letters(source, each.record, each.start, each.end)));
    }
  }
}

}  // namespace dnadice::output
