// Files of intervals, and the rule by which their lines meet records.

#include "catch.hpp"
#include "dnadice/sequence/intervals/interval_matcher.hpp"
#include "dnadice/support/progress.hpp"
#include "sequence/samples.hpp"

namespace dnadice::testing {
namespace {

std::vector<region> lines_of(std::string_view text, const std::vector<std::string>& types = {}) {
  return read_intervals(in_one_block(text), "in", types);
}

std::string listed(const std::vector<region>& lines) {
  std::string all;
  for (const region& each : lines)
    all += fmt::format("{} {} {} {};", each.name, each.start, each.end, each.label);
  return all;
}

TEST_CASE("every format of intervals gives the same bases") {
  const std::string text = GENERATE(
      "chr1 100\t200\tx\n", "chr1\t100\t200 x 0\n", "chr1 100 200\tx\t0\n", "chr1  100 \t 200 x\n",
      "##gff-version 3\nchr1\t.\tregion\t1\t999\t.\t+\t.\tID=a\n"
      "ch%721\tmy tool\tx\t101\t200\t.\t.\t.\tID=b\n##FASTA\n>chr1\nACGT\n",
      "#!genome-build 1\nchr1\thavana\tx\t101\t200\t.\t-\t.\tgene_id \"g\"; tag \"a b\";\n",
      "#bin\tchrom\tchromStart\tchromEnd\tname\n585\tchr1\t100\t200\tx\n",
      "#filter: none\n#name\tchrom\tstrand\ttxStart\ttxEnd\nx\tchr1\t+\t100\t200\n",
      "chrom\tchromStart\tchromEnd\tkind\nchr1\t100\t200\tx\n", "585\tchr1\t100\t200\tx\t100\t7\n",
      "585\tx\tchr1\t-\t100\t200\t120\t180\n",
      "585\t463\t13\t6\t17\tchr1\t100\t200\t-9\t+\tx\tLINE\n");
  CAPTURE(text);
  CHECK(listed(lines_of(text)) == "chr1 100 200 x;");
}

TEST_CASE("features are chosen by their type") {
  const std::string_view text = "c\t.\tgene\t1\t9\t.\t+\t.\t.\nc\t.\tCDS\t4\t6\t.\t+\t0\t.\n";
  CHECK(listed(lines_of(text)) == "c 0 9 gene;c 3 6 CDS;");
  CHECK(listed(lines_of(text, {"CDS"})) == "c 3 6 CDS;");
  CHECK_THROWS_WITH(lines_of(text, {"cds"}), contains("there are CDS, gene"));
}

TEST_CASE("lines select sequence and meet it by one rule") {
  const std::string fasta = ">chrA\nACGTACGT\n>chrM\nACGT\n>NC_000020.11\nACGT\n>ctg.1\nA\n";
  const bool selects = GENERATE(false, true);
  std::string notes;
  const job_scope job({.on_note = [&](std::string_view note) { notes += note; }});
  const auto use = [&](const std::string& text) {
    if (selects) {
      parse(parse_fasta, in_one_block(fasta), {.regions = lines_of(text)});
    } else {
      match_intervals(lines_of(text), parse(parse_fasta, in_one_block(fasta)));
    }
  };
  use("chrA 0 99\nchrB 0 4\nctg.2 0 1\n");
  CHECK_THAT(notes, contains("in: left out 2 of 3 lines"));
  for (const char* misspelt : {"A", "ChrA", "MT", "NC_000020.10", "NC_000020"}) {
    CHECK_THROWS_WITH(use(fmt::format("chrA 0 4\n{} 0 4\n", misspelt)),
                      contains("line 2 of in: no record is named") && contains("did you mean"));
  }
  CHECK_THROWS_WITH(use("chrA 0 4\nchrA 8 9\n"), contains("line 2 of in starts at base 9, past"));
  CHECK_THROWS_WITH(use("chrB 0 4\n"), contains("line 1 of in: no record is named 'chrB'"));
}

TEST_CASE("lines beside a region are left out, but not lines past the whole record") {
  const genome part =
      parse(parse_fasta, in_one_block(">a\nACGTACGT\n"), {.regions = {{"a", 2, 4}}});
  CHECK(listed(match_intervals(lines_of("a 0 2 x\na 3 5 y\na 7 8 z\n"), part)) == "a 3 5 y;");
  CHECK_THROWS_WITH(match_intervals(lines_of("a 8 9\n"), part), contains("which has 8 bases"));
}

TEST_CASE("a line that runs over the end of a ring goes on from its origin") {
  const std::string fasta = ">ring circular=true\nACGTTGCA\n>line\nACGTTGCA\n";
  const std::vector<region> lines = lines_of("ring 6 11 x\nline 6 11 y\n");
  CHECK(outcome_of(fasta, {.regions = lines}) == "ring:0=ACG ring:6=CA line:6=CA");
  CHECK(listed(match_intervals(lines, parse(parse_fasta, in_one_block(fasta)))) ==
        "ring 0 3 x;ring 6 8 x;line 6 8 y;");
  CHECK(outcome_of(fasta, {.regions = {parse_region("ring:7-11")}}) == "ring:6=CA");
}

TEST_CASE("files that count from 1 are not taken for BED") {
  CHECK_THROWS_WITH(lines_of("##fileformat=VCFv4.2\nc\t11\t12345\tA\tG\n"), contains("VCF"));
  CHECK_THROWS_WITH(lines_of("@HD\tVN:1.0\nc\t11\t40\t+\tx\n"), contains("interval list"));
}

TEST_CASE("parts of whole records come in the order asked for, unless a name is ambiguous") {
  const std::vector files{make_genome({{"a", "ACGTAC"}, {"b", "AC"}, {"a:1-4", "GG"}})};
  const auto parts = select_parts(files, std::vector{parse_region("b"), parse_region("{a}:2-4")});
  REQUIRE(parts.size() == 2);
  CHECK((parts[0].record == 1 && parts[1].record == 0 && parts[1].start == 1 && parts[1].end == 4));
  CHECK_THROWS_WITH(select_parts(files, std::vector{parse_region("a:1-4")}), contains("ambiguous"));
}

}  // namespace
}  // namespace dnadice::testing
