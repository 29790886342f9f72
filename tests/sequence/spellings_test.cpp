// However a genome is written, stored or cut into blocks, it is read as the same genome.

#include <fmt/format.h>
#include <htslib/faidx.h>
#include <tbb/global_control.h>

#include "catch.hpp"
#include "dnadice/support/gzip.hpp"
#include "dnadice/support/simd/targets.hpp"
#include "sequence/samples.hpp"

namespace dnadice::testing {
namespace {

constexpr std::string_view ambiguity_codes = "RYSWKMBDHV";

/// Writes FASTA with a random choice of the liberties that real files take.
class careless_writer {
 public:
  explicit careless_writer(std::mt19937& random) : random_(random) {}

  std::string write(const std::vector<named_letters>& records) {
    text_ = one_of({"", "\xEF\xBB\xBF", ";about > this" + end_, end_ + " " + end_});
    for (const auto& [name, sequence] : records) {
      text_ += one_of({">", ">", "> ", "\xEF\xBB\xBF>"}) + name;
      text_ += one_of({"", " ", "\tACGT", "\xC2\xA0word", " 5'->3' ; ß-globin >x"}) + end_;
      text_ += one_of({"", "", ";ACGT" + end_, end_});
      for (std::size_t at = 0; at < sequence.size();) {
        const std::size_t width = uneven_ ? 1 + random_() % width_ : width_;
        write_line(std::string_view(sequence).substr(at, width), at);
        at += width;
        if (at < sequence.size() || random_() % 2 == 0) text_ += end_;
      }
    }
    return text_;
  }

 private:
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

  void write_line(std::string_view line, std::size_t at) {
    if (littered_) text_ += one_of({"", end_, fmt::format("{:9} ", at + 1)});
    for (const char letter : line) {
      text_ += rna_ && upper(letter) == 'T' ? static_cast<char>(letter + 1) : letter;
      if (littered_ && random_() % 16 == 0) text_ += one_of({" ", "\t", "-", "--.", "\xC2\xA0"});
    }
  }

  std::mt19937& random_;
  std::string end_ = one_of({"\n", "\n", "\r\n", "\r"});
  std::size_t width_ = random_() % 4 == 0 ? 1'000'000 : 1 + random_() % 140;
  bool uneven_ = random_() % 4 == 0;
  bool littered_ = random_() % 3 == 0;
  bool rna_ = random_() % 4 == 0;
  std::string text_;
};

std::string as_fastq(const std::vector<named_letters>& records, std::string_view end) {
  std::string all;
  for (const auto& [name, text] : records) {
    all +=
        fmt::format("@{0} 1:N{3}{1}{3}+{3}{2}{3}", name, text, std::string(text.size(), '@'), end);
  }
  return all;
}

std::string as_genbank(const std::vector<named_letters>& records, std::string_view end) {
  std::string all;
  for (const auto& [name, text] : records) {
    all += fmt::format("LOCUS       {0} {1} bp DNA{2}  ORGANISM  a/b{2}ORIGIN{2}", name,
                       text.size(), end);
    for (std::size_t at = 0; at < text.size(); at += 20) {
      const std::string line = fmt::format("{:20}", text.substr(at, 20));
      all += fmt::format("{:9} {} {}{}", at + 1, line.substr(0, 10), line.substr(10), end);
    }
    all += fmt::format("//{}", text.size() % 2 == 0 ? end : "");
  }
  return all;
}

/// Regions of the records, many of them ending inside runs of N, and what they mean.
std::pair<std::vector<region>, std::string> random_regions(
    const std::vector<named_letters>& records, bool skip_masked, std::mt19937& random) {
  std::vector<region> regions;
  std::string expected;
  for (const auto& [name, text] : records) {
    const std::string plain = meaning(text, skip_masked);
    for (std::size_t start = random() % 100; start < text.size();
         start += 1 + random() % (text.size() / 8 + 1)) {
      const std::size_t length = 1 + random() % (random() % 16 == 0 ? 200'000 : 300);
      regions.push_back({name, start, start + length});
      expected += fmt::format(" {}:{}={}", name, start, plain.substr(start, length));
    }
  }
  std::ranges::shuffle(regions, random);
  return {regions, expected.erase(0, 1)};
}

TEST_CASE(
    "any spelling of FASTA, cut anywhere, has the letters that SeqAn3 finds in the clean one") {
  std::mt19937 random(1);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (unsigned round = 0; round < 100; ++round) {
      CAPTURE(hwy::TargetName(target), round);
      const std::vector<named_letters> records = random_genome(ambiguity_codes, random);
      const std::string text = careless_writer(random).write(records);
      const read_options options{.skip_masked = round % 2 == 1};
      const genome found =
          parse(parse_fasta, in_blocks(text, std::size_t{1} << random() % 18, round), options);
      REQUIRE(spelled(found) == meaning(records, options.skip_masked));
      if (options.skip_masked) continue;
      std::vector<named_letters> filled = records;
      std::erase_if(filled, [](const named_letters& each) { return each.second.empty(); });
      std::vector<named_letters> ours;
      for (std::size_t i = 0; i < found.records.size(); ++i) {
        if (found.records[i].length > 0)
          ours.emplace_back(found.records[i].name, letters(found, i));
      }
      REQUIRE(ours == read_with_seqan(as_fasta(filled)));
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("every format and compression gives the same genome, whole and by regions") {
  std::mt19937 random(2);
  const scratch_folder folder;
  for (unsigned round = 0; round < 24; ++round) {
    const std::vector<named_letters> records = random_genome("N", random);
    const std::string_view end = std::array{"\n", "\r\n", "\r"}[round % 3];
    const bool skip_masked = round % 2 == 1;
    const auto [regions, parts] = random_regions(records, skip_masked, random);
    for (const std::string& text :
         {as_fasta(records, end), as_fastq(records, end), as_genbank(records, end),
          as_two_bit(records, round % 4 < 2, round % 8 / 4)}) {
      const std::size_t cut = random() % text.size();
      for (const std::string& stored :
           {text, as_bgzf(text),
            as_gzip(text.substr(0, cut)) + as_gzip("") + as_gzip(text.substr(cut))}) {
        CAPTURE(round, text.substr(0, 1), stored.size());
        const std::string path = folder.write("any.name", stored);
        REQUIRE(spelled(read_genome({path}, {.skip_masked = skip_masked})) ==
                meaning(records, skip_masked));
        if (regions.empty()) continue;
        REQUIRE(spelled(read_genome({path}, {regions, /*merge_overlaps=*/false, skip_masked})) ==
                parts);
      }
    }
  }
}

TEST_CASE("gzip may be cut anywhere, and may have any header") {
  std::mt19937 random(3);
  const std::string text = random_bases(70'000, random);
  const std::string named = std::string("\x1F\x8B\x08\x1C\0\0\0\0\0\x03\x02\0xyname\0note\0", 24) +
                            as_gzip(text).substr(10);
  const std::string stored = as_bgzf(text) + named + as_bgzf(text) + std::string(100, '\0');
  for (const std::size_t largest : {1, 7, 5000, 100'000}) {
    const block_source content = inflated({}, in_blocks(stored, largest), "in.gz");
    std::string all;
    for (std::string_view block; !(block = content()).empty();) all += block;
    REQUIRE(all == fmt::format("{0}{0}{0}", text));
  }
}

TEST_CASE("an index gives the same regions, and one that does not fit is ignored") {
  std::mt19937 random(4);
  const std::string bulk = random_bases(4'000'000, random);
  const std::vector<named_letters> wanted{{"a", random_letters(500, "RY", random)},
                                          {"b", random_letters(50, "RY", random)}};
  const auto [regions, expected] = random_regions(wanted, true, random);
  const read_options options{regions, /*merge_overlaps=*/false, /*skip_masked=*/true};
  const scratch_folder folder;
  const auto uses_index = [&](const std::string& path) {
    record_sink sink(options);
    sink.begin_input(path);
    return read_indexed_fasta(input_file(path), sink);
  };
  const bool compressed = GENERATE(false, true);
  const auto save = [&](const std::vector<named_letters>& records) {
    const std::string text = as_fasta(records, compressed ? "\n" : "\r\n");
    return folder.write("ftp:genome", compressed ? as_bgzf(text) : text);
  };
  const std::string path = save({wanted[0], {"bulk", bulk}, wanted[1]});
  REQUIRE(fai_build(path.c_str()) == 0);
  CHECK(uses_index(path));
  CHECK(spelled(read_genome({path}, options)) == expected);

  for (const std::string& changed : {bulk.substr(1), bulk + "A", std::string("ACGT")}) {
    save({wanted[0], {"bulk", changed}, wanted[1]});
    CHECK_FALSE(uses_index(path));
    CHECK(spelled(read_genome({path}, options)) == expected);
  }
  save({{"a", "--" + wanted[0].second}, {"bulk", bulk}, wanted[1]});
  REQUIRE(fai_build(path.c_str()) == 0);
  CHECK(spelled(read_genome({path}, options)) == expected);
}

TEST_CASE("a dash far before a region of an indexed file takes no coordinate") {
  std::mt19937 random(7);
  const std::string row = random_bases(2'000'000, random);
  const std::string dashed = row.substr(0, 500'000) + "-" + row.substr(500'001);
  const scratch_folder folder;
  const std::string path = folder.write("rows.fa", as_fasta({{"a", dashed}, {"b", row + "A"}}));
  REQUIRE(fai_build(path.c_str()) == 0);
  CHECK(letters(read_genome({path}, {.regions = {{"a", 900'000, 900'050}}}), 0) ==
        row.substr(900'001, 50));
}

TEST_CASE("letters, masks and dashes that alternate closely mean what they do apart") {
  std::mt19937 random(8);
  for (unsigned round = 0; round < 200; ++round) {
    const std::string_view choices = round % 4 < 2 ? "ACGTACGTRYNNn-t" : "ACRNNNNNNNNNNNNnnn";
    std::string row(1 + random() % 1000, ' ');
    for (char& each : row) each = choices[random() % choices.size()];
    std::string plain = row;
    std::erase(plain, '-');
    const std::string text = fasta_record("a", "A" + row);
    const read_options options{.skip_masked = round % 2 == 1};
    CAPTURE(round);
    REQUIRE(spelled(parse(parse_fasta, in_blocks(text, 500, round), options)) ==
            "a:0=" + meaning("A" + plain, options.skip_masked));
  }
}

TEST_CASE("batches hold whole records in order, and are the same for every thread count") {
  std::string text;
  for (int i = 0; i < 20'000; ++i) text += fmt::format(">{}\nACGTR\n", i);
  const scratch_folder folder;
  const std::vector inputs{folder.write("short", text),
                           folder.write("long", ">x\n" + std::string(1 << 23, 'C') + ">y\nG")};
  const auto batches = [&](std::size_t threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    std::vector<std::string> all;
    stream_genome(inputs, {}, [&](const genome& batch) { all.push_back(spelled(batch)); });
    return all;
  };
  const std::vector<std::string> alone = batches(1);
  CHECK(alone.size() == 4);
  CHECK((alone == batches(2)));
  CHECK((fmt::format("{}", fmt::join(alone, " ")) == spelled(read_genome(inputs))));
  CHECK_THROWS_WITH(stream_genome(inputs, {}, [](const genome&) { throw error("stop"); }), "stop");
}

TEST_CASE("coordinates go past 2^32") {
  genome_builder builder;
  builder.begin_record("long");
  builder.add_text("AC");
  builder.add_unknown(std::uint64_t{1} << 32, false);
  builder.add_text("GRT");
  builder.end_record();
  const genome whole = builder.take();
  CHECK(whole.records[0].length == 4'294'967'301);
  builder.add_record(whole, 0, {4'294'967'296, 4'294'967'300});
  CHECK(spelled(builder.take()) == "long:4294967296=__GR");
}

TEST_CASE("dashes take no coordinate, and come back in a row of an alignment") {
  const genome rows = make_genome({{"a", "--AC.gu-\n-NNNNNNNNNNR-"}, {"b", "---"}});
  CHECK(spelled(rows) == "a:0=ACGT__________R b:0=");
  CHECK(aligned_letters(rows, 0) == "--AC-GT--NNNNNNNNNNR-");
  CHECK(aligned_letters(rows, 1) == "---");
  CHECK(letters(genome(rows), 0, 2, 6) == "GTNN");
}

TEST_CASE("FASTQ may be indented or wrapped, wherever its blocks end") {
  const std::string text = "@a\nAC\n+\nII\n @b\n  G.\n\tT\n +\n II\n@\n\f\n@c\nR\n+c\nI\n";
  for (const std::size_t largest : {1, 5, 1000})
    CHECK(spelled(parse(parse_fastq, in_blocks(text, largest))) == "a:0=AC b:0=GNT c:0=R");
}

TEST_CASE("a sequence without a name is named after its file") {
  const scratch_folder folder;
  CHECK(spelled(read_genome({folder.write("my seq.txt.gz", as_gzip("1 acg\nT")),
                             folder.write("b.fa", ">\nA\n>x\nC\n> \nG")})) ==
        "my_seq:0=ACGT b_1:0=A x:0=C b_3:0=G");
}

TEST_CASE("regions follow samtools' syntax") {
  const scratch_folder folder;
  const std::string path = folder.write("g", ">c\nACGTACGT\n>HLA:01\nGGCC\n>e\n");
  const auto cut = [&](const std::vector<std::string>& texts) {
    read_options options;
    for (const std::string& text : texts) options.regions.push_back(parse_region(text));
    return spelled(read_genome({path}, options));
  };
  CHECK(cut({"c:2-4"}) == "c:1=CGT");
  CHECK(cut({"c:7"}) == "c:6=GT");
  CHECK(cut({"c:-2", "c:7-1,000"}) == "c:0=AC c:6=GT");
  CHECK(cut({"c:4-5", "c:1-4", "c:6-1.5k"}) == "c:0=ACGTA c:5=CGT");
  CHECK(cut({"e", "HLA:01", "c"}) == "c:0=ACGTACGT HLA:01:0=GGCC e:0=");
  CHECK(cut({"HLA:01:2-3"}) == "HLA:01:1=GC");
  CHECK(cut({"{HLA:01}:2-3"}) == "HLA:01:1=GC");
  CHECK_THROWS_AS(cut({"c:5-4"}), usage_error);
  CHECK_THROWS_AS(cut({"c:1..4"}), usage_error);
  CHECK_THROWS_WITH(cut({"c:9-12"}), contains("past the end of record c, which has 8 bases"));
  CHECK_THROWS_WITH(cut({"chrC:1-2"}), contains("did you mean 'c'?"));
  CHECK_THROWS_WITH(cut({"c", "z"}),
                    contains("no record is named 'z'; the input has 'c', 'HLA:01'"));
}

TEST_CASE("BED files are read as browsers, editors and R save them") {
  const std::string text =
      "\xEF\xBB\xBF"
      "browser hide all\r\ntrack name=\"a b\"\r\n# note\r\n\r\n"
      "chr1\t0\t1e+05\tCpG island\t0\t+\r\ntrack 5  1,000 x y \rchr2\t7\t7\n"
      "\"chr3\"\t1.0\t2\t\"a b\"\n\"chr4\"\t\"1\"\t\"2\"\t\t0";
  std::string found;
  for (const region& each : read_intervals(in_blocks(text, 3), "in.bed")) {
    found +=
        fmt::format("{}:{} {} {} '{}';", each.line, each.name, each.start, each.end, each.label);
  }
  CHECK(found ==
        "5:chr1 0 100000 'CpG island';6:track 5 1000 'x';7:chr2 7 7 '';"
        "8:chr3 1 2 'a b';9:chr4 1 2 '';");
}

}  // namespace
}  // namespace dnadice::testing
