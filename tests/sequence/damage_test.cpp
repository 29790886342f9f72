// A damaged or mistaken input is an error that names its cause, and never a genome.

#include "catch.hpp"
#include "dnadice/support/gzip.hpp"
#include "sequence/samples.hpp"

namespace dnadice::testing {
namespace {

TEST_CASE("what is not DNA is named, with its file and line") {
  using namespace std::string_literals;
  const auto [input, message] = GENERATE(table<std::string, std::string>({
      {">a\nACGT\n\n>sp|P1\r\nMVL",
       "in:5: 'L' is not a nucleotide; record sp|P1 looks like protein"},
      {">a\rAC\rG$", "in:3: '$' is not a nucleotide"},
      {"MVLSPADK", "in:1: 'L' is not a nucleotide, and no '>' header"},
      {">a\nAC;GT", "in:2: ';' is not a nucleotide"},
      {">a\nAC\0\0GT"s, "in:2: byte 0x00 in record a"},
      {">a b\0\0\0\nGT"s, "in:1: byte 0x00 in a header"},
      {"DNA data\n>a\nACGT", "in:1: text comes before the first header, on line 2"},
      {"\n<!DOCTYPE html>", "in:2: this is HTML"},
      {"chr1\t0\t100\n", "in:1: this looks like BED"},
      {"\xFF\xFE>\0a\0"s, "in:1: this file is UTF-16"},
      {"\0>\0a\0\n"s, "in:1: this file is UTF-16"},
      {"BZh91AY", "in:1: this file is compressed with bzip2"},
      {"\xFD\x37zXZ", "in:1: this file is compressed with xz"},
      {"\x28\xB5\x2F\xFD", "in:1: this file is compressed with zstd"},
      {as_gzip(as_gzip(">a\nA")), "in:1: this file is compressed with gzip twice"},
      {as_gzip(">a\nA\n") + ">b\nC", "in: corrupt gzip file: other data follows"},
      {"", "in: no sequence found"},
      {" \n;note\n", "in: no sequence found"},
      {">a\n>b\n--\n", "in: no sequence found; every record is empty"},
      {">a x\nA\n>b\nC\n>a y\nG", "in:5: duplicate record name 'a'"},
      {">" + std::string(longest_name + 1, 'x') + "\nA", "in:1: a record's name is longer"},
      {"@a\nACGT\n+\nIIII\n@b\nAC", "in:5: record b: the input ends inside it"},
      {"@a\nACGT\n+\nII", "in:1: record a: the input ends inside it"},
      {"@a\nACGT\n+\nII\n@b1\nAC\n+\nII\n", "in:1: record a has not as many qualities"},
      {"@a\nACGT\n+\nII\n@b\nAC\n+\nII\n", "in:6: expected '@'"},
      {"@a\nAC\n+\nII@b\n", "in:1: record a has not as many qualities"},
      {"@a\nAC\nGE\n+\nIIII\n", "in:3: 'E' is not a nucleotide"},
      {"@a\nA\n+\nI\n@b\nAE\n+\nII\n", "in:6: 'E' is not a nucleotide"},
      {"@a\nA1\n+\nII\n", "in:2: '1' is not a nucleotide"},
      {"LOCUS a 4 bp\nORIGIN\n1 acgt\n", "in:1: record a: the input ends inside it"},
      {"LOCUS a 8 bp\nORIGIN\n1 acgt\n//\n",
       "in:1: record a has 4 bases, but its LOCUS line says 8"},
      {"LOCUS a 2 aa\nORIGIN\n1 ml\n//\n",
       "in:3: 'l' is not a nucleotide; record a looks like protein"},
      {"LOCUS a\nORIGAMI\n1 acgt\n//\n", "in:4: no sequence (ORIGIN) in record a"},
      {"LOCUS a 4 bp\nCONTIG join(b)\n//\nLOCUS b 4 bp\nORIGIN\n1 acgt\n//\n",
       "in:3: no sequence (ORIGIN) in record a"},
  }));
  CHECK_THAT(outcome_of(input), contains("error: " + message));
}

TEST_CASE("a repeated name is found among many, with its line") {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += fmt::format(">r{}\nA\n", i == 1000 ? 7 : i);
  CHECK_THAT(outcome_of(text), contains("in:2001: duplicate record name 'r7'"));
}

TEST_CASE("a name may repeat where no output is keyed by it") {
  CHECK(outcome_of(">a\nA\n>a\nC", {.unique_names = false}) == "a:0=A a:0=C");
  CHECK_THAT(outcome_of(">a\nA\n>a\nC", {.regions = {{"a"}}, .unique_names = false}),
             contains("duplicate record name"));
}

TEST_CASE("a compressed or 2bit file cut at any byte is an error") {
  std::mt19937 random(5);
  const std::vector<named_letters> records{{"a", "ACGTnnNNacgt"}, {"b", random_bases(200, random)}};
  const std::string text = as_fasta(records);
  for (const std::string& whole : {as_gzip(text), as_bgzf(text), as_two_bit(records)}) {
    REQUIRE(outcome_of(whole) == meaning(records, false));
    for (std::size_t size = 4; size < whole.size(); ++size) {
      CAPTURE(size, whole.size());
      REQUIRE_THAT(outcome_of(whole.substr(0, size)), contains("error: in: truncated"));
      REQUIRE_THAT(outcome_of(whole.substr(0, size), {.regions = {{"a"}}}), contains("truncated"));
    }
  }
}

TEST_CASE("BGZF cut at a block's edge is an error, also before another file") {
  std::string cut = as_bgzf(">a\nACGT\n");
  cut.resize(cut.size() - bgzf_end_marker.size());
  CHECK_THAT(outcome_of(cut), contains("end-of-file marker is missing"));
  CHECK_THAT(outcome_of(cut + as_gzip(">b\nA\n")), contains("end-of-file marker is missing"));
}

TEST_CASE("a flipped bit in gzip or BGZF is an error, or changes nothing") {
  std::mt19937 random(6);
  const std::string text = fasta_record("a", random_bases(400, random));
  const std::string sound = outcome_of(text);
  for (const std::string& whole : {as_gzip(text), as_bgzf(text)}) {
    for (std::size_t at = 2; at < whole.size(); ++at) {
      std::string damaged = whole;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << random() % 8);
      const std::string found = outcome_of(damaged);
      CAPTURE(at, found);
      REQUIRE((found == sound || found.starts_with("error: in: corrupt") ||
               found.starts_with("error: in: truncated")));
    }
  }
}

TEST_CASE("a 2bit file whose parts do not fit together is an error") {
  const std::string whole = as_two_bit({{"a", "ACGTNNNNACGT"}, {"b", "ACGTACGT"}});
  // Version, count, reserved, both offsets, and the first record's length, runs and reserved word.
  for (const std::size_t at : {4, 8, 12, 18, 24, 28, 32, 36, 40, 44, 48}) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] + 8);
    CAPTURE(at);
    CHECK_THAT(outcome_of(damaged), contains(" 2bit file"));
  }
  CHECK_THAT(outcome_of(whole + whole), contains("data follows its last record"));
}

TEST_CASE("a bad BED line is an error with its number") {
  for (const char* line :
       {"chr1\t5", "chr1\t-1\t5", "chr1\t1.5\t5", "chr1\t9\t5", "chr1\t1\tnan", "chr1\t\t5\t9",
        "chr1\t0\t1 200", "chr1\t0\t1.000", "chr1\t0\t1,5", "\"1\" \"20\" 100 200"}) {
    const std::string text = fmt::format("chr1\t0\t1\n{}\n", line);
    CHECK_THROWS_WITH(read_intervals(in_one_block(text), "in.bed"), contains("in.bed:2: "));
  }
}

}  // namespace
}  // namespace dnadice::testing
