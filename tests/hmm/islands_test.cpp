#include "dnadice/hmm/islands.hpp"

#include <random>
#include <string>

#include "catch.hpp"
#include "dnadice/hmm/islands/search.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/sequence/reader.hpp"

using namespace dnadice;

namespace {

/// Letters of all kinds, with gaps of up to 40.
std::string gapped_letters(std::size_t length, unsigned seed) {
  std::mt19937 random(seed);
  std::string text;
  while (text.size() < length) {
    if (random() % 50 == 0) text.append(10 + random() % 31, 'N');
    text += "AACCCGGGTTR"[random() % 11];
  }
  return text;
}

hmm::model durbin_with_seeds(double cpgs, double length, double reach) {
  hmm::definition defined = hmm::load_model("durbin").definition();
  defined.settings = {{"seed_cpg", cpgs}, {"seed_length", length}, {"reach", reach}};
  return hmm::model(std::move(defined));
}

}  // namespace

TEST_CASE("the search covers the letters within reach of a seed, and copies them exactly") {
  constexpr std::size_t seed_length = 12;
  constexpr std::size_t reach = 20;
  const std::string text = gapped_letters(20'000, GENERATE(1, 2, 3));
  const genome source = make_genome({{"other", "ACGTTGA"}, {"a", text}});

  std::vector<bool> expected(text.size());
  for (std::size_t start = text.find("CG"); start < text.size();
       start = text.find("CG", start + 1)) {
    const std::size_t second = text.find("CG", start + 1);
    const std::size_t third = second < text.size() ? text.find("CG", second + 1) : second;
    if (third > start + seed_length - 2) continue;
    for (std::size_t at = start - std::min(start, reach);
         at < third + 2 + reach && at < text.size(); ++at)
      expected[at] = text[at] != 'N';
  }

  const std::vector<hmm::segment> spans =
      hmm::island_search(durbin_with_seeds(3, seed_length, reach)).spans(source, 1);
  REQUIRE(spans.size() > 10);
  const hmm::excerpt copy(source, spans);
  CHECK(copy.records == std::vector<std::size_t>{1});
  std::vector<bool> found(text.size());
  for (const hmm::segment& span : spans) {
    const std::string own = text.substr(span.start, span.length());
    std::string expected_copy = own;
    for (std::size_t at = 0, in_gap = 0; at < own.size(); ++at) {
      in_gap = own[at] == 'N' ? in_gap + 1 : 0;
      if (in_gap % 16 == 8) expected_copy[at] = 'W';
    }
    CHECK(letters(copy.letters, 0, span.start, span.end) == expected_copy);
    CHECK(own.find(std::string(reach + 1, 'N')) == std::string::npos);
    for (std::size_t at = span.start; at < span.end; ++at) found[at] = text[at] != 'N';
  }
  CHECK(found == expected);
}

TEST_CASE("without seeds or reach, the caller's posteriors are the model's own") {
  const hmm::model durbin = hmm::load_model("durbin");
  const genome source =
      make_genome({{"a", gapped_letters(3000, 4)}, {"gap", std::string(20, 'N')}, {"b", "ACGCGT"}});
  const std::uint64_t bin = GENERATE(1, 64);
  std::vector<hmm::segment> expected;
  hmm::binned_posteriors(durbin, source, durbin.label_index("island"), bin,
                         hmm::append_to(expected));
  std::vector<hmm::segment> found;
  hmm::island_caller(durbin).binned_posteriors(source, bin, hmm::append_to(found));
  REQUIRE(found.size() == expected.size());
  for (std::size_t k = 0; k < found.size(); ++k) {
    REQUIRE(found[k].mass == Approx(expected[k].mass).margin(1e-9));
    found[k].mass = expected[k].mass;
  }
  CHECK(found == expected);
}

TEST_CASE("the seeds of the built-in model hide almost none of its islands") {
  const genome source = read_genome({DNADICE_TEST_DATA "/chr20-sample.fa.gz"});
  const hmm::model human = hmm::load_model("human");
  std::uint64_t everywhere = 0;
  for (const hmm::segment& run :
       hmm::likely_runs(human, source, human.label_index("island"), *human.setting("threshold")))
    everywhere += run.length();
  std::uint64_t called = 0;
  for (const hmm::island& each : hmm::call_islands(human, source)) called += each.end - each.start;
  REQUIRE(everywhere > 20'000);
  CHECK(called == Approx(everywhere).epsilon(0.03));
}

TEST_CASE("settings that cannot work are refused") {
  const genome source = make_genome({{"a", "ACGT"}});
  CHECK_THROWS_WITH(hmm::call_islands(durbin_with_seeds(18, 30, 10), source),
                    contains("cannot hold"));
  CHECK_THROWS_WITH(hmm::call_islands(durbin_with_seeds(1, 30, -1), source),
                    contains("whole number"));
}
