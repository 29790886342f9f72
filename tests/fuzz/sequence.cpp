// Any bytes, as any format and as gzip, give one result or one error wherever the blocks end, and a
// region is a slice of the whole.

#include "dnadice/support/gzip.hpp"
#include "sequence/reading.hpp"

namespace {

using namespace dnadice;
using namespace dnadice::testing;

void require(bool holds) {
  if (!holds) std::abort();
}

std::string outcome(const std::function<std::string()>& work) {
  try {
    return work();
  } catch (const error& failure) {
    return failure.what();
  }
}

void check_layout(const genome& sequences) {
  std::uint64_t first = 0;
  for (const contig& each : sequences.contigs) {
    const record& whole = sequences.records.at(each.record);
    require(each.length > 0 && each.first == std::exchange(first, first + each.length));
    require(each.start >= whole.start && each.start + each.length <= whole.start + whole.length);
  }
  require(first == sequences.bases.size());
}

void check_region(std::string_view bytes, const genome& whole, read_options options,
                  unsigned seed) {
  const record& first = whole.records.front();
  if (first.length == 0) return;
  const std::uint64_t start = seed % first.length;
  const std::uint64_t end = start + 1 + seed / 7;
  options.regions = {{first.name, start, end}};
  const genome part = parse(parse_any_format, in_one_block(bytes), options);
  check_layout(part);
  require(part.records.size() == 1 && letters(part, 0) == letters(whole, 0, start, end));
  require(part.contigs.size() == contigs_of(whole, 0, start, end).size());
}

void parse_two_bit_stream(const block_source& blocks, record_sink& sink) {
  parse_two_bit(blocks, nullptr, sink);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  const unsigned seed = std::hash<std::string_view>()(bytes) % 1000 + 1;
  const read_options options{.skip_masked = seed % 2 == 0, .keep_dashes = true};
  const auto same_for_all_cuts = [&](const std::function<std::string(const block_source&)>& read) {
    require(outcome([&] { return read(in_one_block(bytes)); }) ==
            outcome([&] { return read(in_blocks(bytes, 1 + seed % 100, seed)); }));
  };
  if (bytes.starts_with(gzip_signature)) {
    same_for_all_cuts([](const block_source& blocks) -> std::string {
      try {
        const block_source content = inflated({}, blocks, "in.gz");
        std::string all;
        for (std::string_view block; !(block = content()).empty();) all += block;
        return all;
      } catch (const error&) {
        return "damaged";
      }
    });
    return 0;
  }
  const auto parser = is_two_bit(bytes)              ? parse_two_bit_stream
                      : bytes.starts_with('@')       ? parse_fastq
                      : bytes.starts_with("LOCUS")   ? parse_genbank
                      : bytes.starts_with("ID")      ? parse_embl
                      : bytes.starts_with("##maf")   ? parse_maf
                      : bytes.starts_with("CLUSTAL") ? parse_clustal
                      : bytes.starts_with(' ')       ? parse_phylip
                                                     : parse_fasta;
  same_for_all_cuts([&](const block_source& blocks) {
    const genome found = parse(parser, blocks, options);
    check_layout(found);
    return spelled(found) + aligned_letters(found, 0);
  });
  genome whole;
  try {
    whole = parse(parse_any_format, in_one_block(bytes), options);
  } catch (const error&) {
    return 0;
  }
  check_region(bytes, whole, options, seed);
  return 0;
}
