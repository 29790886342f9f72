// Every decoder on models with silent states, strands, orders and alphabets, against a list of all
// their paths.

#include <map>
#include <random>

#include "catch.hpp"
#include "dnadice/hmm/decoding/constrained_decoding.hpp"
#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/forward.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/training/expectation.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/semiring/probability.hpp"
#include "hmm/reference.hpp"

using namespace dnadice;

namespace every_path {
namespace {

using tag_list = std::vector<std::pair<std::size_t, char>>;

tag_list tags_along(const std::vector<hmm::segment>& segments) {
  tag_list tags;
  for (const hmm::segment& each : segments)
    tags.insert(tags.end(), each.length(), {each.label, each.strand});
  return tags;
}

std::vector<double> random_rows(std::size_t rows, std::size_t size, std::mt19937_64& random) {
  std::vector<double> all(rows * size);
  for (double& p : all) p = 1 + static_cast<double>(random() % 1000) / 200;
  for (std::size_t at = 0; at < all.size(); at += size) {
    const std::span<double> row = std::span(all).subspan(at, size);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& p : row) p /= sum;
  }
  return all;
}

/// A background, two silent states, and a feature of two states that may have a twin.
hmm::model random_model(bool is_dna, std::mt19937_64& random) {
  hmm::definition defined;
  if (!is_dna) defined.alphabet = {{"1", "2", "3"}, {"?"}};
  const bool has_end = random() % 2 == 0;
  const bool mirror = is_dna && random() % 2 == 0;
  const std::vector<double> starts = random_rows(1, 2, random);
  const auto add = [&](const std::string& name, const std::vector<std::string>& targets) {
    hmm::state_definition own{name, name.substr(0, 1)};
    const std::vector<double> row = random_rows(1, targets.size() + (has_end ? 1 : 0), random);
    for (const std::string& target : targets) own.next.emplace_back(target, row[own.next.size()]);
    if (has_end) own.end = row.back();
    const std::size_t order = random() % 3;
    const std::size_t size = defined.alphabet.size();
    own.emit = hmm::emission_definition{order, random_rows(std::pow(size, order), size, random)};
    if (name[0] == 's') own.emit = hmm::silence{};
    own.mirror = mirror && name[0] == 'f';
    defined.states.push_back(own);
  };
  add("b", {"b", "s1", mirror ? "f2-" : "f1"});
  add("s1", {"s2", "b"});
  add("s2", {"f1", "b"});
  add("f1", {"f2", "b"});
  add("f2", {"f2", "f1", "s2"});
  defined.states[0].start = starts[0];
  defined.states[1].start = starts[1];
  return hmm::model(defined);
}

struct path {
  double probability = 1;
  std::vector<std::size_t> edges = {};
  std::vector<std::uint16_t> states = {};
  tag_list tags = {};
};

struct tiny_case {
  hmm::model model;
  std::string text;
  genome source;
  std::vector<path> paths;  ///< From the most probable down.
  double total = 0;

  tiny_case(int trial, std::mt19937_64& random) : model(random_model(trial % 3 > 0, random)) {
    const std::string_view bag = model.alphabet().is_dna() ? "AACCGGTTNR" : "112233?";
    for (std::size_t left = 1 + random() % 5; left > 0; --left) text += bag[random() % bag.size()];
    source = make_genome({{"a", text}}, model.alphabet());
    go_on({}, hmm::outside);
    std::ranges::sort(paths, std::greater(), &path::probability);
    for (const path& each : paths) total += each.probability;
  }

  bool may_be(std::size_t t, std::size_t code) const {
    if (t >= text.size() || text[t] == '?') return true;
    return model.alphabet().is_dna() ? (bases_of(text[t]) >> code & 1) != 0
                                     : static_cast<std::size_t>(text[t] - '1') == code;
  }

  /// The weights that fit a letter in a state, and the number of their rows.
  std::pair<std::vector<std::size_t>, double> fitting(std::size_t t, std::size_t state) const {
    const hmm::emission_table table = model.tables()[model.states()[state].table];
    const std::size_t size = model.alphabet().size();
    std::vector<std::size_t> places;
    double rows = 0;
    for (std::size_t row = 0; row < std::pow(size, table.order); ++row) {
      bool fits = true;
      for (std::size_t away = 1, rest = row; away <= table.order; ++away, rest /= size)
        fits = fits && may_be(table.looks_ahead ? t + away : t - away, rest % size);
      rows += fits ? 1 : 0;
      for (std::size_t code = 0; code < size && fits; ++code) {
        if (may_be(t, code)) places.push_back(table.first + row * size + code);
      }
    }
    return {places, rows};
  }
  double sum_of(const std::vector<std::size_t>& places) const {
    double sum = 0;
    for (const std::size_t place : places) sum += model.weights()[place];
    return sum;
  }

  void go_on(const path& so_far, std::uint32_t state) {
    const std::size_t t = so_far.states.size();
    if (t == text.size() && !model.has_end()) return paths.push_back(so_far);
    for (std::size_t index = 0; index < model.edges().size(); ++index) {
      const auto [from, to] = model.edges()[index];
      if (from != state || model.weights()[index] == 0) continue;
      path longer = so_far;
      longer.probability *= model.weights()[index];
      longer.edges.push_back(index);
      if (to == hmm::outside) {
        if (t == text.size()) paths.push_back(longer);
      } else if (model.states()[to].silent()) {
        go_on(longer, to);
      } else if (t < text.size()) {
        const auto [places, rows] = fitting(t, to);
        longer.probability *= sum_of(places) / rows;
        longer.states.push_back(to);
        longer.tags.emplace_back(model.label_of_states()[to], model.states()[to].strand);
        go_on(longer, to);
      }
    }
  }

  /// The counts of the parameters, if each path has this share.
  std::vector<double> counts(const auto& share_of) const {
    std::vector<double> uses(model.weights().size());
    for (const path& each : paths) {
      const double share = share_of(each);
      for (const std::size_t edge : each.edges) uses[edge] += share;
      for (std::size_t t = 0; t < text.size() && share > 0; ++t) {
        const std::vector<std::size_t> places = fitting(t, each.states[t]).first;
        const double sum = sum_of(places);
        for (const std::size_t place : places) uses[place] += share * model.weights()[place] / sum;
      }
    }
    return model.parameter_counts(uses);
  }

  /// The expected number of letters at which a path has these tags.
  double agreement(const tag_list& tags) const {
    double sum = 0;
    for (const path& each : paths) {
      for (std::size_t t = 0; t < tags.size(); ++t)
        sum += each.tags[t] == tags[t] ? each.probability / total : 0;
    }
    return sum;
  }
};

void check_all_close(const std::vector<double>& found, const std::vector<double>& wanted) {
  REQUIRE(found.size() == wanted.size());
  std::size_t wrong = 0;
  for (std::size_t k = 0; k < found.size(); ++k)
    wrong += std::abs(found[k] - wanted[k]) < 1e-9 ? 0 : 1;
  CHECK(wrong == 0);
}

auto near(double value) { return Approx(value).margin(1e-8).epsilon(0); }

std::vector<hmm::segment> decoded(const hmm::model& model, const genome& source) {
  std::vector<hmm::segment> segments;
  hmm::decode_viterbi(model, source, hmm::append_to(segments));
  return segments;
}

/// A mirrored word in a background.
hmm::model word_finder() {
  hmm::definition defined;
  defined.states = {
      {.name = "other", .start = 1, .next = {{"other", 0.98}, {"word", 0.01}, {"word-", 0.01}}},
      {.name = "word", .next = {{"other", 1}}, .mirror = true}};
  defined.states[0].emit = hmm::emission_definition{0, {0.3, 0.2, 0.2, 0.3}};
  defined.states[1].emit = hmm::fixed_word{"AACCGTTTCA"};
  return hmm::model(defined);
}

}  // namespace

TEST_CASE("sums, posteriors and counts of any model equal those over a list of its paths") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 45; ++trial) {
    CAPTURE(trial);
    const tiny_case tiny(trial, random);
    const auto& [model, text, source, paths, total] = tiny;
    CHECK(hmm::log_likelihoods(model, source)[0] == near(std::log(total)));
    CHECK(hmm::forward<probability<>>(model, source, [](const hmm::path_step& step) {
            return step.probability;
          })[0] == Approx(total).epsilon(1e-12));

    std::vector<double> wanted(text.size() * 2);
    std::vector<double> found;
    for (const path& each : paths) {
      for (std::size_t t = 0; t < text.size(); ++t)
        wanted[2 * t + each.tags[t].first] += each.probability / total;
    }
    hmm::binned_posteriors(model, source, std::vector<std::size_t>{0, 1}, 1, [&](auto bins) {
      for (const hmm::segment& bin : bins) found.push_back(bin.mass);
    });
    check_all_close(found, wanted);
    check_all_close(hmm::counter(model, source)(model).uses,
                    tiny.counts([&](const path& each) { return each.probability / tiny.total; }));

    const std::vector<constrained_span> known{{text.size() / 2, 1, 2, 0.125}};
    const auto weight = [&](const path& each) {
      return each.probability * (each.tags[known[0].first].first == 1 ? 1 : 0.125);
    };
    double labelled = 0;
    for (const path& each : paths) labelled += weight(each);
    check_all_close(hmm::counter(model, source, chain_job::counts, known)(model).uses,
                    tiny.counts([&](const path& each) { return weight(each) / labelled; }));
  }
}

TEST_CASE("the best paths of any model head the list of its paths") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 45; ++trial) {
    CAPTURE(trial);
    const tiny_case tiny(trial, random);
    const std::vector<path>& paths = tiny.paths;
    std::size_t ranks = 0;
    hmm::best_paths(tiny.model, tiny.source, 20, [&](const hmm::ranked_path& ranked) {
      CHECK(ranked.log_probability == near(std::log(paths.at(ranks++).probability)));
      CHECK(std::ranges::any_of(paths, [&](const path& each) {
        return std::log(each.probability) == near(ranked.log_probability) &&
               each.tags == tags_along(ranked.segments);
      }));
    });
    CHECK(ranks == std::min<std::size_t>(20, paths.size()));

    const hmm::log_bias bias{-0.7, std::vector(tiny.model.size(), 0.25)};
    double best_biased = -HUGE_VAL;
    for (const path& each : paths) {
      tag_list runs = each.tags;
      const double changes = std::ranges::unique(runs).begin() - runs.begin() - 1;
      best_biased =
          std::max(best_biased, std::log(each.probability) - 0.7 * changes + 0.25 * runs.size());
    }
    CHECK(hmm::decode_viterbi(tiny.model, tiny.source, [](auto) {}, bias) == near(best_biased));

    if (paths[1].probability > paths[0].probability * (1 - 1e-6)) continue;
    std::vector<std::uint16_t> states(tiny.text.size());
    hmm::viterbi_states(tiny.model, tiny.source, states);
    CHECK(states == paths[0].states);
    std::vector<hmm::segment> segments = decoded(tiny.model, tiny.source);
    CHECK(tags_along(segments) == paths[0].tags);
    hmm::weigh_segments(tiny.model, tiny.source, segments);
    double mass = 0;
    for (const hmm::segment& each : segments) mass += each.mass;
    CHECK(mass == near(tiny.agreement(paths[0].tags)));
    check_all_close(
        hmm::counter(tiny.model, tiny.source, chain_job::best_path)(tiny.model).uses,
        tiny.counts([&](const path& each) { return &each == paths.data() ? 1.0 : 0.0; }));
  }
}

TEST_CASE("least lengths and posterior decoding of any model pick the best allowed path") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 90; ++trial) {
    CAPTURE(trial);
    const tiny_case tiny(trial, random);
    const std::vector<std::uint64_t> shortest{1 + random() % 3, 1 + random() % 4};
    std::map<tag_list, double> allowed;
    for (const path& each : tiny.paths) {
      bool fine = true;
      for (auto run = each.tags.begin(), end = run; run != each.tags.end(); run = end) {
        end = std::find_if(run, each.tags.end(), [&](auto tag) { return tag != *run; });
        fine =
            fine && end - run >= std::min<std::ptrdiff_t>(shortest[run->first], tiny.text.size());
      }
      if (fine) allowed.try_emplace(each.tags, each.probability);
    }
    double best = 0;
    double best_agreement = 0;
    for (const auto& [tags, probability] : allowed) {
      best = std::max(best, probability);
      best_agreement = std::max(best_agreement, tiny.agreement(tags));
    }
    std::vector<hmm::segment> probable;
    std::vector<hmm::segment> accurate;
    hmm::decode_long_runs(tiny.model, tiny.source, shortest, hmm::append_to(probable));
    hmm::decode_posterior(tiny.model, tiny.source, shortest, hmm::append_to(accurate));
    CHECK(std::log(allowed.at(tags_along(probable))) == near(std::log(best)));
    CHECK(allowed.contains(tags_along(accurate)));
    CHECK(tiny.agreement(tags_along(accurate)) == near(best_agreement));
  }
}

TEST_CASE("paths through silent states are drawn as often as their probabilities say") {
  std::mt19937_64 random(GENERATE(4, 5, 6));
  const tiny_case tiny(1, random);
  constexpr std::size_t draws = 5000;
  std::map<tag_list, double> expected;
  for (const path& each : tiny.paths) expected[each.tags] += draws * each.probability / tiny.total;
  std::vector<hmm::segment> segments;
  hmm::decode_sample(
      tiny.model,
      make_genome(std::vector<std::pair<std::string, std::string>>(draws, {"a", tiny.text})), 1,
      hmm::append_to(segments));
  const tag_list tags = tags_along(segments);
  std::map<tag_list, double> seen;
  for (auto at = tags.begin(); at != tags.end(); at += std::ssize(tiny.text))
    ++seen[{at, at + std::ssize(tiny.text)}];
  for (const auto& [each, count] : seen) CHECK(expected.contains(each));
  for (const auto& [each, count] : expected)
    CHECK(std::abs(seen[each] - count) <= 2 + 4.5 * std::sqrt(count));
}

TEST_CASE("a silent state between the moves of a plain model changes none of its answers") {
  std::mt19937_64 random(7);
  const hmm::model plain = reference::random_model(reference::family::sticky, 3, 2, random);
  const hmm::model with_silence = reference::edited(plain, [](hmm::definition& defined) {
    defined.states.push_back(
        {.name = "after", .next = defined.states[1].next, .emit = hmm::silence{}});
    defined.states[1].next = {{"after", 1}};
  });
  const genome source = make_genome({{"a", reference::random_letters(40'000, true, random)},
                                     {"b", reference::random_letters(3000, false, random)}});
  const auto answers = [&](const hmm::model& model) {
    std::vector<hmm::segment> all = decoded(model, source);
    hmm::weigh_segments(model, source, all);
    const std::vector<std::uint64_t> shortest{300, 700, 1};
    hmm::decode_long_runs(model, source, shortest, hmm::append_to(all));
    hmm::decode_posterior(model, source, {}, hmm::append_to(all));
    hmm::best_paths(model, source, 3,
                    [&](const auto& each) { hmm::append_to(all)(each.segments); });
    hmm::binned_posteriors(model, source, 1, 100, hmm::append_to(all));
    hmm::append_to(all)(hmm::likely_runs(model, source, 1, 0.3));
    std::vector<double> numbers = hmm::log_likelihoods(model, source);
    for (double& total : numbers) total /= 100;
    for (const hmm::segment& each : all)
      numbers.insert(numbers.end(), {1.0 * each.end, 1.0 * each.label, each.mass / 100});
    return numbers;
  };
  check_all_close(answers(with_silence), answers(plain));
}

TEST_CASE("a segment may cross the origin of a ring, and has its strand and log-odds") {
  const hmm::model model = word_finder();
  const std::string filler(GENERATE(20, 400), 'G');
  genome source = make_genome(
      {{"line", "GTTTCA" + filler}, {"ring", "GTTTCA" + filler + "TGAAACGGTT" + filler + "AACC"}});
  CHECK(decoded(model, source).back().end == source.records[1].length);
  source.records[1].circular = true;
  const std::uint64_t length = source.records[1].length;
  const std::vector<hmm::decoder> decoders{
      [&](const genome& own, const auto& sink) { hmm::decode_viterbi(model, own, sink); },
      [&](const genome& own, const auto& sink) { hmm::decode_posterior(model, own, {}, sink); },
      [&](const genome& own, const auto& sink) { hmm::decode_sample(model, own, 1, sink); },
      [&](const genome& own, const auto& sink) {
        hmm::decode_long_runs(model, own, std::vector<std::uint64_t>{1, 8}, sink);
      }};
  for (const hmm::decoder& decode : decoders) {
    std::vector<hmm::segment> segments;
    hmm::decode_with_mass(model, source, decode, hmm::append_to(segments));
    hmm::score_segments(model, source, 0, segments);
    REQUIRE(segments.size() == 5);
    CHECK(segments[1].start == 6);
    CHECK(segments[1].log_odds == 0);
    CHECK(segments[2].strand == '-');
    CHECK(std::tuple(segments[4].start, segments[4].end, segments[4].strand) ==
          std::tuple(length - 4, length + 6, '+'));
    for (const hmm::segment& word : {segments[2], segments[4]}) {
      CHECK(word.mean_posterior() > 0.99);
      CHECK(word.log_odds == near(-6 * std::log(0.3) - 4 * std::log(0.2)));
    }
  }
  CHECK(hmm::likely_runs(model, source, 1, 0.5).back().end == length + 6);
}

TEST_CASE("an impossible letter is named by every reader, on a line and on a ring") {
  const alphabet digits{{"1", "2"}, {}};
  const hmm::model ones({{"a", "a"}}, 0, {1, 1, 0, 1, 0}, digits);
  genome source = make_genome({{"fine", "111"}, {"bad", "1121111"}}, digits);
  source.records[1].circular = GENERATE(false, true);
  const auto message = Catch::Matchers::Matches("record bad .* the 2 at position 3");
  CHECK_THROWS_WITH(decoded(ones, source), message);
  CHECK_THROWS_WITH(hmm::decode_sample(ones, source, 1, [](auto) {}), message);
  CHECK_THROWS_WITH(hmm::label_posteriors(ones, source, [](const contig&, auto) {}), message);

  struct reachable {
    using value = bool;
    static bool zero() { return false; }
    static bool one() { return true; }
    static bool plus(bool a, bool b) { return a || b; }
    static bool times(bool a, bool b) { return a && b; }
  };
  CHECK(hmm::forward<reachable>(ones, source, [](const hmm::path_step&) { return true; }) ==
        std::vector{true, false});
}

TEST_CASE("thousands of states and labels") {
  constexpr std::size_t size = 3000;
  hmm::definition defined{.alphabet = {characters_of("123456")}};
  std::string text;
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<double> row(6, 0.002);
    row[i * i / 7 % 6] = 0.99;
    defined.states.push_back({.name = std::to_string(i),
                              .start = i == 2700 ? 1.0 : 0.0,
                              .next = {{std::to_string((i + 1) % size), 1}},
                              .emit = hmm::emission_definition{0, row}});
    if (i >= 2700 && i < 2750) text += static_cast<char>('1' + i * i / 7 % 6);
  }
  const hmm::model model(defined);
  const genome source = make_genome({{"a", text}}, model.alphabet());
  std::vector<hmm::segment> segments = decoded(model, source);
  hmm::decode_sample(model, source, 1, hmm::append_to(segments));
  hmm::decode_posterior(model, source, {}, hmm::append_to(segments));
  REQUIRE(segments.size() == 150);
  for (std::size_t k = 0; k < segments.size(); ++k) CHECK(segments[k].label == 2700 + k % 50);
  CHECK(hmm::log_likelihoods(model, source)[0] == near(50 * std::log(0.99)));
  CHECK_THROWS_WITH(hmm::log_likelihoods(model, make_genome({{"a", "ACGT"}})),
                    contains("alphabet"));
}

TEST_CASE("the E-step refuses chains that are out of order") {
  const genome source = make_genome({{"a", "ACGTACGT"}});
  const std::vector<contig> chains{source.contigs[0].within(2, 6), source.contigs[0].within(0, 4)};
  CHECK_THROWS_WITH(hmm::counter(word_finder(), source, chains, chain_job::counts, {}),
                    contains("in order"));
}

TEST_CASE("the best path through silent states has the best score, however its blocks are joined") {
  std::mt19937_64 random(GENERATE(8, 9, 10));
  const hmm::model model = random_model(true, random);
  const genome source = make_genome({{"a", reference::random_letters(30'000, false, random)}});
  const hmm::counts along = hmm::counter(model, source, chain_job::best_path)(model);
  CHECK(along.log_likelihood == hmm::viterbi_scores(model, source)[0]);
  std::vector<hmm::segment> first;
  hmm::best_paths(model, source, 1, [&](const hmm::ranked_path& path) { first = path.segments; });
  CHECK((decoded(model, source) == first));
}

TEST_CASE("too many paths are refused at once, with a forecast") {
  CHECK_THROWS_WITH(
      hmm::best_paths(word_finder(), make_genome({{"a", std::string(1'000'000, 'G')}}), 100'000,
                      [](const auto&) {}),
      contains("could take"));
}

}  // namespace every_path
