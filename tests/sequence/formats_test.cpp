// Each format, as the programs of the field write it, gives the records of the same FASTA.

#include "catch.hpp"
#include "dnadice/output/fasta.hpp"
#include "sequence/samples.hpp"

namespace dnadice::testing {
namespace {

genome read_text_as_genome(std::string_view text, const read_options& options = {}) {
  return parse(parse_any_format, in_one_block(text), options);
}

std::string rows_of(std::string_view text, read_options options = {}) {
  options.keep_dashes = true;
  const genome rows = read_text_as_genome(text, options);
  std::string all;
  for (std::size_t index = 0; index < rows.records.size(); ++index)
    all += fmt::format("{}={};", rows.records[index].name, aligned_letters(rows, index));
  return all;
}

TEST_CASE("every format of alignment gives the same rows") {
  const std::string text = GENERATE(
      ">cat\nACGTAC--GTAA\n>rat\n-CGTTCAAGTNA\n", ">cat\nACGTAC~*GTAA\n>rat\n.CGTTCAAGT?A\n",
      " 2 12\ncat       ACGTAC--GTAA\nrat       -CGTTCAAGTXA\n",
      "2 12\r\ncat\tACGTAC--GTAA\r\nrat -CGTTCAAGT?A",
      "2 12\ncat       ACG TAC\nrat       -CG TTC\n\n          --G TAA\n          AAG TNA\n",
      "2 12 I\ncat ACGTAC\nrat -CGTTC\n--GTAA\nAAGTNA\n",
      "2 12\ncat ACGTAC 6\nrat -CGTTC 6\n\ncat --GTAA 12\nrat AAGTNA 12\n",
      "2 12\ncat       ACGTAC\n--GTAA\nrat       -CGTTC\nAAGTNA\n",
      "  2  12\n\ncat\nACGTAC--GTAA\nrat\n-...T.AA..N.\n",
      "CLUSTAL W (1.83) multiple sequence alignment\n\n\ncat   ACGTAC 6\nrat   -CGTTC 5\n"
      "       *** *\n\ncat   --GTAA 10\nrat   AAGTNA 11\n        ** *\n",
      "MUSCLE (3.8) multiple sequence alignment\n\ncat acgtac--gtaa\nrat -cgttcaagtna\n",
      "# STOCKHOLM 1.0\n#=GF ID x\ncat ACGUAC\nrat -CGUUC\n#=GC SS_cons <<..>>\n\n"
      "cat ..GUAA\nrat aaGUNA\n//\n",
      "##maf version=1\na score=1\ns cat.chr1 0 6 + 99 ACGTAC\ns rat.chr4 9 5 - 99 -CGTTC\n"
      "i rat.chr4 N 0 C 0\n\na\ns rat.chr5 0 2 + 9 AA\ne cat.chr1 6 0 + 99 C\n\n"
      "a\ns rat.chr5 2 4 + 9 GTNA\ns cat.chr1 6 4 + 99 GTAA\n",
      "2 12 GC\n>cat\nACGTAC--GTAA\n>rat\n-CGTTCAAGTNA\n",
      "Kalign (2.0) alignment in ClustalW format\n\ncat ACGTAC--GTAA\nrat -CGTTCAAGTNA\n",
      "# STOCKHOLM 1.0\ncat ACGTAC__GTAA\nrat _CGTTCAAGTNA\n//\n",
      "a\ns cat.1 0 10 + 10 ACGTAC--GTAA\ns rat.2 0 11 + 11 -CGTTCAAGTNA\n",
      "# LAST\na score=9\ns cat 0 10 + 10 ACGTAC--GTAA\ns rat 0 11 + 11 -CGTTCAAGTNA\n");
  CAPTURE(text);
  CHECK(looks_like_sequence(text));
  CHECK(rows_of(text) == "cat=ACGTAC--GTAA;rat=-CGTTCAAGTNA;");
  CHECK(rows_of(text, {.regions = {{"rat"}, {"cat"}}, .order_as_asked = true}) ==
        "rat=-CGTTCAAGTNA;cat=ACGTAC--GTAA;");
}

TEST_CASE("PHYLIP's names may be strict, long, or hold a space") {
  CHECK(rows_of("2 4\nSalmo gairACGT\nH. sapiensAC-T\n") == "Salmo_gair=ACGT;H._sapiens=AC-T;");
  CHECK(rows_of("2 4\nSequence_11 ACGT\nSequence_12 AC-T\n") ==
        "Sequence_11=ACGT;Sequence_12=AC-T;");
  CHECK(rows_of("1 4\nHomo sapiens 2  ACGT\n") == "Homo_sapiens_2=ACGT;");
}

TEST_CASE("a MAF file of two genomes without species has two rows") {
  CHECK(
      rows_of("##maf\na\ns c1 0 2 + 9 AC\ns c1 0 2 + 9 AG\na\ns c2 0 1 + 9 T\ns c7 0 1 + 9 T\n") ==
      "target=ACT;query=AGT;");
}

TEST_CASE("a table is not taken for sequence") {
  for (const char* table : {"10 20\n30 40\n", "1 2\nA 3 4\nC 5 6\n", "ID   a b\nx 1 2\n", "# a\n"})
    CHECK_FALSE(looks_like_sequence(table));
}

TEST_CASE("annotated formats give their sequence, name and topology") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"LOCUS NODE_4_cov_21.4812 bp DNA linear\nORIGIN\n1 acgtacgtac gt\n//", "NODE_4_cov_21.48"},
      {"LOCUS   my plasmid 2   12 bp ds-DNA circular\nORIGIN\n1 acgtacgtacgt\n//",
       "my_plasmid_2 ring"},
      {"LOCUS circular 12 bp DNA linear\nORIGIN\n1 acgtacgtacgt\n//", "circular"},
      {"ID   X1; SV 2; circular; DNA; STD; PRO; 12 BP.\nXX\nSQ   Sequence 12 BP;\n"
       "     acgtacgtac gt     12\n//\n",
       "X1 ring"},
      {"ID   XXX; XXX; linear; XXX; XXX; XXX; 12 BP.\nAC * _c1\nSQ\n acgtacgtacgt\n//\n", "c1"},
      {"##gff-version 3\nc\t.\tregion\t1\t12\t.\t+\t.\tIs_circular=true\n##FASTA\n>c\nACGTACGTACGT",
       "c ring"},
      {"# by hand\nchr1\t.\tCDS\t1\t9\t.\t+\t0\tID=a\n##FASTA\n>chr1\nACGTACGTACGT", "chr1"},
      {"chr1\t.\tCDS\t1\t9\t.\t+\t0\tID=a\n##FASTA\n>chr1\nACGTACGTACGT", "chr1"},
      {">1 length=12 depth=1.00x circular=true\nACGTACGTACGT", "1 ring"},
      {">p [organism=E. coli] [topology=circular]\nACGTACGTACGT", "p ring"},
      {">p noncircular=true circular=false\nACGTACGTACGT", "p"},
  }));
  const genome read = read_text_as_genome(text);
  CHECK(letters(read, 0) == "ACGTACGTACGT");
  CHECK(read.records[0].name + (read.records[0].circular ? " ring" : "") == expected);
}

TEST_CASE("only the whole of a ring is a ring") {
  const genome read = read_text_as_genome(
      ">a\nACGT\n>b\nACGT\n", {.regions = {{"a", 0, 9}, {"b", 0, 3}}, .circular = true});
  CHECK(read.records[0].circular);
  CHECK_FALSE(read.records[1].circular);
  CHECK(read.records[1].remaining == 1);
}

TEST_CASE("a record is also found by its accession and version") {
  for (const char* text : {"LOCUS a 4 bp\nVERSION X1.2  GI:7\nORIGIN\n1 acgt\n//\n",
                           "ID   a  standard; DNA; 4 BP.\nSV   X1.2\nSQ\n acgt 4\n//\n"})
    CHECK(outcome_of(text, {.regions = {{"X1.2", 1, 3}}}) == "a:1=CG");
}

TEST_CASE("text without a header is read if it can be nothing but one sequence") {
  for (const char* text :
       {"; note\nACGTACGTAC\nGT\n", "  61 acgta cgtac\n  71 gt", "ACGTACGTAC 10\nGT 12"})
    CHECK(outcome_of(text) == "in:0=ACGTACGTACGT");
  for (const char* text : {"cat ACGTACGT\nrat ACGTACGT\n", "cat\nACGTACGT\nrat\nACGTACGT\n",
                           "#a\nACGT\n#b\nACGT\n", "A 1\nC 2\nG 3\nT 4\n", "1 ACGT\n2 ACGT\n",
                           "s1 ACGT\ns2 ACGT\n", "MKVWHSDAYR", "ACGTAC\nAC--AC\n"}) {
    CAPTURE(text);
    CHECK_THAT(outcome_of(text), contains("there is no '>' header"));
  }
}

TEST_CASE("a damaged alignment, or one in a format that is not read, is refused by name") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"#MEGA\n!Title x;\n#a\nACGT\n", "MEGA's format; export"},
      {"#NEXUS\nbegin data;", "NEXUS; export"},
      {">DL;a\nDNA\nACGT*\n", "PIR"},
      {"##gff-version 3\nc\t.\tgene\t1\t2\t.\t+\t.\t.\n", "no ##FASTA section"},
      {"123456\n654321\n", "only digits"},
      {">rolls\n123456\n", "in:1: record rolls holds only digits"},
      {">a\nACGTACGT\n>b\n...A....\n", "in:3: record b is mostly dots, and a dot may mean"},
      {"2 8\none ACGTACGT\ntwo ACGT\n", "in:3: the first line of this PHYLIP file gives 2 rows"},
      {"1 4\none ACGT\n1 4\none ACGT\n", "in:3: a second alignment"},
      {"2 4\none MVLS\ntwo MVLS\n", "in:2: 'L' is not a nucleotide; record one looks like protein"},
      {"2 4\na AC\nc G\nt GT\nACG\n", "PHYLIP"},
      {"CLUSTAL\n\na AC\nb AC\n\na GT\n", "in:4: row b has 2 columns, but row a has 4"},
      {"# STOCKHOLM 1.0\na AC\n", "truncated"},
      {"##maf\na\ns x.1 0 4 + 9 ACG", "in:3: row x.1 has 3 bases"},
      {"##maf\na\ns x.a 0 1 + 9 A\ns y.a 0 1 + 9 A\ns y.b 0 1 + 9 A\n", "in:5: y has two rows"},
      {"LOCUS name_13 bp\nORIGIN\n1 acgt\n//\n", "has 4 bases, but its LOCUS line says"},
      {"ID   a; SV 1; 5 BP.\nSQ\n acgt\n//\n", "has 4 bases, but its ID line says 5"},
  }));
  CHECK_THAT(outcome_of(text), contains(message));
}

TEST_CASE("other alphabets are read as characters or as words") {
  const alphabet die{characters_of("123456"), {"?"}};
  const genome rolls = read_text_as_genome("; x\n>a\n16 ?\r\n2\n>b\n>c\n5", {.alphabet = die});
  CHECK(rolls.symbols == std::vector<std::uint32_t>{0, 5, missing_symbol, 1, 4});
  CHECK(spelled(rolls) == "a:0=16?2 b:0= c:0=5");
  CHECK(outcome_of("1234\n56", {.regions = {{"in", 3, 5}}, .alphabet = die}) == "in:3=45");
  CHECK_THAT(outcome_of(">a\n12\n7", {.alphabet = die}),
             contains("in:3: \"7\" in record a is not in the alphabet (1 2 3 4 5 6)"));

  const alphabet greek{characters_of("αβ#H")};
  CHECK(letters(read_text_as_genome("#βh\nα", {.alphabet = greek}), 0) == "#βHα");

  alphabet words{{}, {"NA"}};
  while (words.size() < most_symbols) words.symbols.push_back(fmt::format("w{}", words.size()));
  const genome text = make_genome({{"a", "w65535\tNA\nw7 w0"}}, words);
  CHECK(text.symbols == std::vector<std::uint32_t>{65535, missing_symbol, 7, 0});
  CHECK(letters(text, 0, 1, 3) == "NA w7");
  CHECK_THROWS_WITH(check_alphabet({{"a", "b"}, {"a"}}), "the alphabet has 'a' twice");
}

TEST_CASE("symbols that are written as FASTA are read back") {
  const scratch_folder folder;
  const alphabet weather = GENERATE(alphabet{{"rain", "sun"}, {"?"}}, alphabet{{"☂", "☀"}, {"?"}});
  std::vector<std::uint32_t> codes(150, 1);
  codes[20] = 0;
  codes[60] = missing_symbol;
  output::output_file out(folder / "days.fa");
  output::fasta_writer fasta(out, "days", weather);
  fasta.write(spell(weather, std::span(codes).first(7)));
  fasta.write(spell(weather, std::span(codes).subspan(7)));
  fasta.finish();
  out.commit();
  CHECK(read_genome({folder / "days.fa"}, {.alphabet = weather}).symbols == codes);
}

}  // namespace
}  // namespace dnadice::testing
