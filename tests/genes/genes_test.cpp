#include "dnadice/genes/genes.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "catch.hpp"
#include "dnadice/genes/codon_usage.hpp"
#include "dnadice/genes/open_frames.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/sequence/reader.hpp"
#include "dnadice/support/random.hpp"

using namespace dnadice;
using genes::genetic_code;

TEST_CASE("Codons are translated as NCBI's tables say") {
  // NCBI lists the codons in the order TTT, TTC, TTA, TTG, TCT, …
  std::string all;
  for (unsigned k = 0; k < 64; ++k) all += {"TCAG"[k / 16], "TCAG"[k / 4 % 4], "TCAG"[k % 4]};
  CHECK(translate(all, genetic_code::bacterial) ==
        "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG");
  CHECK(translate(all, genetic_code::mycoplasma) ==
        "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG");
  CHECK(translate("GCNTARTRAAANTGRMGAAC", genetic_code::bacterial) == "A**XXR");
  CHECK(translate("TRATGR", genetic_code::mycoplasma) == "XW");
  CHECK_THROWS_AS(genes::code_of_table(1), usage_error);
}

TEST_CASE("The open frames are those of a translation in six frames") {
  const genetic_code code = GENERATE(genetic_code::bacterial, genetic_code::mycoplasma);
  random_numbers random(table_of(code));
  std::vector<std::pair<std::string, std::string>> texts;
  for (std::size_t length = 1; length < 400; length += 7) {
    std::string& text = texts.emplace_back(std::to_string(length), "A").second;
    while (text.size() < length)
      text += "ACGTRYN"[random.pick(std::array{9., 4., 4., 9., 1., 1., 1.})];
  }
  const genome source = make_genome(texts);
  const genes::strands both(source);

  constexpr std::size_t shortest = 12;
  using frame = std::tuple<std::size_t, bool, std::size_t, std::size_t, bool, bool>;
  std::set<frame> expected;
  for (std::size_t record = 0; record < texts.size(); ++record) {
    for (std::size_t k = 0; k < 6; ++k) {
      const std::string text =
          k < 3 ? texts[record].second : reverse_complement(texts[record].second);
      const std::string acids = translate(text.substr(std::min(k % 3, text.size())), code);
      for (std::size_t first = 0, end = 0; first < acids.size(); first = end) {
        end = std::min(acids.find('*', first), acids.size() - 1) + 1;
        const std::size_t left = k < 3 ? k + 3 * first : text.size() - k % 3 - 3 * end;
        if (3 * (end - first) >= shortest)
          expected.emplace(record, k >= 3, left, 3 * (end - first), first == 0,
                           acids[end - 1] != '*');
      }
    }
  }
  std::set<frame> found;
  for (const genes::open_frame& each : open_frames(both, code, shortest)) {
    found.emplace(each.contig, each.reverse, each.left(both) - source.contigs[each.contig].first,
                  each.length(), each.lacks_start, each.lacks_stop);
  }
  CHECK((found == expected));
  CHECK(found.size() > 500);
}

TEST_CASE("Codons drawn from a usage have its expected words and GC share") {
  const double gc_share = GENERATE(0.25, 0.7);
  const genes::codon_usage usage = genes::with_gc_share(
      genes::usage_in(hmm::load_model("genes"), genetic_code::bacterial), gc_share);
  constexpr std::size_t codons = 100'000;
  random_numbers random(1);
  std::string text;
  while (text.size() < 3 * codons) {
    const std::size_t codon = random.pick(usage);
    text += {"ACGT"[codon % 4], "ACGT"[codon / 4 % 4], "ACGT"[codon / 16]};
  }
  CHECK(translate(text, genetic_code::bacterial).find('*') == std::string::npos);
  const auto gc = std::ranges::count(text, 'C') + std::ranges::count(text, 'G');
  CHECK(static_cast<double>(gc) / (3 * codons) == Approx(gc_share).margin(0.005));

  const genes::word_counts expected(usage, codons);
  genes::word_counts counted(usage, 0);
  counted.add(make_genome({{"a", text}}), 6, text.size());
  double worst = 0;
  for (std::size_t place = 0; place < 3; ++place) {
    for (std::size_t word = 0; word < genes::word_counts::words; ++word) {
      const double mean = expected.ending_at[place][word];
      worst =
          std::max(worst, std::abs(counted.ending_at[place][word] - mean) / std::sqrt(mean + 2));
    }
  }
  CHECK(worst < 5);
}

TEST_CASE("A ring has the same genes wherever it is cut") {
  const genome sample = read_genome({DNADICE_TEST_DATA "/ecoli-sample.fa.gz"});
  const hmm::model trained = genes::self_train(sample);
  const std::string text = letters(sample, 0, 0, 9'000);
  const auto genes_of = [&](std::size_t origin) {
    genome ring = make_genome({{"ring", text.substr(origin) + text.substr(0, origin)}});
    ring.records[0].circular = true;
    std::multiset<std::string> sequences;
    for (const genes::gene& each : genes::find_genes(trained, ring)) {
      CHECK(each.start < text.size());
      sequences.insert(coding_sequence(ring, each));
    }
    return sequences;
  };
  const std::multiset<std::string> uncut = genes_of(0);
  // thrA of the annotation, and yaaA on the other strand.
  CHECK(uncut.contains(text.substr(336, 2463)));
  CHECK(uncut.contains(reverse_complement(text.substr(5682, 777))));
  for (const std::size_t origin : {337, 1500, 2797, 2798, 5683, 6000, 6458})
    CHECK(genes_of(origin) == uncut);
}
