#include "dnadice/output/genes.hpp"

#include <cmath>

#include "dnadice/output/bed.hpp"
#include "dnadice/output/fasta.hpp"
#include "dnadice/output/gff3.hpp"

namespace dnadice::output {
namespace {

/// A digit for the left end and one for the right, as Prodigal's readers expect.
std::string partial_ends(const genes::gene& each) {
  return each.strand == '+' ? fmt::format("{:d}{:d}", each.lacks_start, each.lacks_stop)
                            : fmt::format("{:d}{:d}", each.lacks_stop, each.lacks_start);
}

/// Only on a record that is declared a ring may a feature run past the end.
void declare_records(output_file& out, const genome& source) {
  for (const record& each : source.records) {
    if (each.start == 0 && each.remaining == 0 && each.length > 0)
      write_gff3_extent(out, each.name, each.length);
  }
  for (const record& each : source.records) {
    if (each.circular && each.length > 0)
      write_gff3(out, {each.name, "region", 0, each.length, {}, {{"Is_circular", "true"}}});
  }
}

void write_gene_gff3(output_file& out, const genome& source, const genes::gene& each,
                     const std::string& name, genes::genetic_code code) {
  gff3_feature feature{source.records[each.record].name,
                       "CDS",
                       each.start,
                       each.end,
                       std::round(1000 * each.confidence) / 1000,
                       {{"ID", name}, {"partial", partial_ends(each)}},
                       each.strand,
                       '0'};
  if (!each.lacks_start) {
    feature.attributes.emplace_back("start_codon", start_codon(source, each));
    feature.attributes.emplace_back("start_confidence",
                                    fmt::format("{:.3f}", each.start_confidence));
  }
  feature.attributes.emplace_back("transl_table", std::to_string(table_of(code)));
  write_gff3(out, feature);
}

}  // namespace

std::vector<std::string> gene_names::operator()(const genome& source,
                                                std::span<const genes::gene> found) {
  std::vector<std::string> names;
  for (const genes::gene& each : found) {
    const std::string& record = source.records[each.record].name;
    names.push_back(fmt::format("{}_{}", record, ++named_[record]));
  }
  return names;
}

gene_writer::gene_writer(output_file& out, gene_format format) : out_(out), format_(format) {
  if (format == gene_format::gff3) write_gff3_header(out);
}

void gene_writer::write(const genome& source, std::span<const genes::gene> found,
                        genes::genetic_code code) {
  const std::vector<std::string> names = names_(source, found);
  if (format_ == gene_format::bed) {
    for (const auto& [record, start, end, k] : linear_parts(source, found)) {
      write_bed(out_, source.records[record].name, start, end,
                fmt::format("{}\t{}\t{}", names[k], std::lround(1000 * found[k].confidence),
                            found[k].strand));
    }
  } else if (format_ == gene_format::gff3) {
    declare_records(out_, source);
    for (std::size_t k = 0; k < found.size(); ++k)
      write_gene_gff3(out_, source, found[k], names[k], code);
  } else {
    for (std::size_t k = 0; k < found.size(); ++k) {
      const genes::gene& each = found[k];
      out_.write(fasta_record(
          fmt::format("{} {}:{}-{}({}) partial={}", names[k], source.records[each.record].name,
                      each.start + 1, each.end, each.strand, partial_ends(each)),
          format_ == gene_format::proteins ? protein(source, each, code)
                                           : coding_sequence(source, each)));
    }
  }
}

}  // namespace dnadice::output
