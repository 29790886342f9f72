// Any bytes as a region, as a BED file, and as the .fai or .gzi index of a sound FASTA file. An
// index may be refused or ignored, but never changes the letters of a region.

#include <htslib/faidx.h>

#include "dnadice/output/output_file.hpp"
#include "dnadice/sequence/intervals/interval_file.hpp"
#include "dnadice/sequence/intervals/near_miss.hpp"
#include "sequence/reading.hpp"

namespace {

using namespace dnadice;
using namespace dnadice::testing;

void require(bool holds) {
  if (!holds) std::abort();
}

std::string bed_outcome(const block_source& blocks) {
  std::string all;
  try {
    for (const region& each : read_intervals(blocks, "in.bed")) {
      require(each.start <= each.end && !each.name.empty());
      all +=
          fmt::format("{} {} {} {} {}\n", each.name, each.start, each.end, each.label, each.line);
    }
  } catch (const error& failure) {
    return failure.what();
  }
  return all;
}

void check_region_text(std::string_view text) {
  try {
    const region parsed = parse_region(text);
    require(parsed.start < parsed.end);
    near_miss search(parsed.name);
    search.consider(text.substr(text.size() / 2));
    require(!search.advice().empty());
  } catch (const usage_error&) {
  }
}

class indexed_genome {
 public:
  explicit indexed_genome(const std::string& name) : path_(folder_ / name) {
    std::mt19937 random(1);
    const std::string small = random_bases(500, random);
    expected_ = "b:100=" + small.substr(100, 200);
    output::output_file out(path_);
    out.write(fasta_record("a", random_bases(4'000'000, random)) + fasta_record("b", small));
    out.commit();
    require(fai_build(path_.c_str()) == 0);
  }

  void check_with_index(std::string_view suffix, std::string_view index) const {
    std::ofstream(path_ + std::string(suffix), std::ios::binary) << index;
    const read_options options{.regions = {{"b", 100, 300}}};
    try {
      record_sink sink(options);
      sink.begin_input(path_);
      if (read_indexed_fasta(input_file(path_), sink)) require(spelled(sink.finish()) == expected_);
    } catch (const error&) {
    }
  }

 private:
  scratch_folder folder_;
  std::string path_;
  std::string expected_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const indexed_genome plain("plain.fa");
  static const indexed_genome compressed("compressed.fa.gz");
  const std::string_view bytes(data, size);
  if (bytes.starts_with("a\t")) {
    plain.check_with_index(".fai", bytes);
  } else if (bytes.starts_with("gzi")) {
    compressed.check_with_index(".gzi", bytes.substr(3));
  } else {
    check_region_text(bytes);
    require(bed_outcome(in_one_block(bytes)) == bed_outcome(in_blocks(bytes, 7)));
  }
  return 0;
}
