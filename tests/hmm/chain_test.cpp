#include <tbb/global_control.h>

#include <set>

#include "catch.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/training/expectation.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/kernel/chain.hpp"
#include "dnadice/kernel/words/word_plan.hpp"
#include "dnadice/semiring/counting.hpp"
#include "hmm/reference.hpp"
#include "targets.hpp"

using namespace dnadice;
using reference::family;

namespace {

/// The largest difference, relative to the expected value or to 1.
double distance(const std::vector<double>& found, const std::vector<double>& expected) {
  REQUIRE(found.size() == expected.size());
  double largest = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const double difference =
        std::abs(found[k] - expected[k]) / std::max(1.0, std::abs(expected[k]));
    if (found[k] != expected[k])
      largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
  }
  return largest;
}

/// What the plain recurrences say of some records, to compare with the library.
struct expected_results {
  hmm::model model;
  genome source;
  std::vector<double> likelihoods, best_scores, counts, posteriors;
  reference::path path;

  expected_results(const hmm::model& hmm, const std::vector<std::string>& sequences)
      : model(hmm), counts(hmm.parameters().size()) {
    std::vector<std::pair<std::string, std::string>> records;
    for (const std::string& letters : sequences) {
      records.emplace_back(std::to_string(records.size()), letters);
      const reference::chain run{hmm, letters};
      const reference::forward_backward sums(run);
      const auto [states, score] = run.viterbi();
      likelihoods.push_back(sums.log_likelihood);
      best_scores.push_back(score);
      path.insert(path.end(), states.begin(), states.end());
      for (std::size_t at = 0; at < counts.size(); ++at) counts[at] += sums.counts[at];
      for (const auto& row : sums.posteriors)
        posteriors.insert(posteriors.end(), row.begin(), row.end());
    }
    source = make_genome(records);
  }

  void check_masses(const std::vector<hmm::segment>& segments) const {
    std::vector<double> found;
    std::vector<double> wanted(segments.size());
    for (const hmm::segment& each : segments) {
      for (std::uint64_t t = each.start; t < each.end; ++t)
        wanted[found.size()] +=
            posteriors[(source.contigs[each.record].first + t) * model.size() + each.label];
      found.push_back(each.mass);
    }
    CHECK(distance(found, wanted) < 1e-8);
  }

  void check() const {
    CHECK(distance(hmm::log_likelihoods(model, source), likelihoods) < 1e-11);
    CHECK(hmm::viterbi_scores(model, source) == best_scores);
    reference::path states(source.bases.size());
    if (std::isinf(std::ranges::min(likelihoods))) {
      CHECK_THROWS_WITH(hmm::viterbi_labels(model, source, states), contains("impossible"));
      CHECK_THROWS_WITH(hmm::counter(model, source)(model), contains("impossible"));
      return;
    }
    hmm::viterbi_labels(model, source, states);
    CHECK((states == path));
    const hmm::counts found = hmm::counter(model, source)(model);
    CHECK(distance(found.uses, counts) < 1e-8);
    CHECK(distance({found.log_likelihood},
                   {std::accumulate(likelihoods.begin(), likelihoods.end(), 0.0)}) < 1e-11);

    std::vector<double> rows;
    hmm::state_posteriors(model, source, [&](const contig&, auto more) {
      rows.insert(rows.end(), more.begin(), more.end());
    });
    CHECK(distance(rows, posteriors) < 1e-8);
    std::vector<hmm::segment> bins;
    hmm::binned_posteriors(model, source, model.size() / 2, 37, hmm::append_to(bins));
    std::size_t bin_count = 0;
    for (const record& each : source.records) bin_count += (each.length + 36) / 37;
    CHECK(bins.size() == bin_count);
    check_masses(bins);
    std::vector<std::size_t> labels(std::min<std::size_t>(model.size(), 3));
    std::iota(labels.rbegin(), labels.rend(), 0);
    bins.clear();
    hmm::binned_posteriors(model, source, labels, 37, hmm::append_to(bins));
    CHECK(bins.size() == labels.size() * bin_count);
    check_masses(bins);

    constexpr double threshold = 0.4321;
    const std::vector<hmm::segment> runs = hmm::likely_runs(model, source, 0, threshold);
    check_masses(runs);
    std::vector<bool> called(source.bases.size());
    for (const hmm::segment& run : runs)
      std::fill_n(called.begin() + source.contigs[run.record].first + run.start, run.length(),
                  true);
    std::size_t wrong = 0;
    for (std::size_t t = 0; t < called.size(); ++t)
      wrong += called[t] != (posteriors[t * model.size()] > threshold) ? 1 : 0;
    CHECK(wrong == 0);
  }
};

}  // namespace

TEST_CASE("the plain recurrences equal the enumeration of all paths, and so does the library") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 120; ++trial) {
    CAPTURE(trial);
    const reference::chain run{reference::random_model(family(trial % reference::family_count),
                                                       1 + random() % 4, random() % 3, random),
                               reference::random_letters(1 + random() % 5, true, random)};
    std::vector<double> all;
    run.for_all_paths([&](const reference::path&, double score) { all.push_back(score); });
    const expected_results expected(run.hmm, {run.letters});
    CHECK(distance(expected.likelihoods, {reference::log_sum(all)}) < 1e-12);
    CHECK(distance(expected.best_scores, {std::ranges::max(all)}) < 1e-8);
    CHECK(distance({run.log_probability(expected.path)}, {std::ranges::max(all)}) < 1e-8);
    for_all_targets([&] { expected.check(); });
  }
}

TEST_CASE("every kind of model equals the plain recurrences, at every size and order") {
  std::mt19937_64 random(2);
  for (const std::size_t size : {1, 2, 3, 4, 5, 8, 13, 16, 20, 33, 72}) {
    for (int kind = 0; kind < reference::family_count; ++kind) {
      const std::size_t order = random() % 3 == 0 ? random() % (size > 16 ? 3 : 6) : 0;
      CAPTURE(size, kind, order);
      const std::size_t length = 100'000 / (size * size + 6) + 100;
      const expected_results expected(
          reference::random_model(family(kind), size, order, random),
          {reference::random_letters(length, random() % 3 == 0, random),
           reference::random_letters(1 + random() % 40, false, random)});
      for_all_targets([&] { expected.check(); });
    }
  }
}

TEST_CASE("crowds of ambiguous letters, long and short, equal the plain recurrences") {
  std::mt19937_64 random(14);
  for (const std::size_t size : {2, 4, 8, 20}) {
    for (const std::size_t order : {0, 1, 2}) {
      CAPTURE(size, order);
      // Enough letters are made into words of sets, and fewer are listed one by one.
      std::string letters =
          reference::random_letters(size == 2 ? 70'000 : 30'000 / size + 700, true, random);
      for (std::size_t t = 0; t < letters.size(); ++t) {
        if (t % 3000 < 2500 && random() % 3 == 0) letters[t] = "NNRYKBVS"[random() % 8];
      }
      expected_results(reference::random_model(family::dense, size, order, random),
                       {letters, "RYNAKNNCS", "NAR"})
          .check();
    }
  }

  const reference::chain run{reference::random_model(family::dense, 3, 1, random),
                             reference::random_letters(9000, true, random)};
  const genome source = make_genome({{"before", "ARCYGKTAC"}, {"a", run.letters}});
  const hmm::counter later(run.hmm, source, std::span(source.contigs).last(1), chain_job::counts,
                           {});
  CHECK(distance(later(run.hmm).uses, reference::forward_backward(run).counts) < 1e-9);
}

TEST_CASE("256 states of order 5, and words of a model too large to unroll") {
  std::mt19937_64 random(3);
  expected_results(reference::random_model(family::sparse, 256, 5, random),
                   {reference::random_letters(30, true, random)})
      .check();
  REQUIRE(plan_words({chain_job::best_path, 17, 0, 1, 120'000}).word > 1);
  const reference::chain run{reference::random_model(family::tied, 17, 0, random),
                             reference::random_letters(120'000, false, random)};
  reference::path states(run.length());
  hmm::viterbi_labels(run.hmm, make_genome({{"a", run.letters}}), states);
  CHECK((states == run.viterbi().first));
}

TEST_CASE("lengths around every boundary of words, intervals, blocks and stretches") {
  std::mt19937_64 random(4);
  const std::size_t size = GENERATE(2, 5);
  const word_plan plan = plan_words({chain_job::counts, size, 0, 1, 150'000});
  std::set<std::size_t> lengths;
  for (std::size_t length = 1; length < 16; ++length) lengths.insert(length);
  for (const std::size_t steps : {std::size_t{32}, plan.block_steps, 4 * plan.block_steps}) {
    for (std::size_t extra = 0; extra < 3; ++extra)
      lengths.insert(steps * plan.word + extra - plan.word * (extra % 2));
    for (std::size_t extra = 0; extra < 3; ++extra) lengths.insert((steps - 1) * plan.word + extra);
  }
  std::vector<std::string> sequences;
  std::size_t total = 0;
  for (const std::size_t length : lengths)
    total += sequences.emplace_back(reference::random_letters(length, false, random)).size();
  sequences.push_back(reference::random_letters(150'000 - total, false, random));
  const expected_results expected(reference::random_model(family::sticky, size, 0, random),
                                  sequences);
  for_all_targets([&] { expected.check(); });
}

TEST_CASE("a state that falls out of range and wins later is not lost") {
  hmm::model model({{"a", "a"}, {"c", "c"}}, 0,
                   {0.5, 0.5, 1, 0, 0, 0, 1, 0, 0.9, 0.1, 0, 0, 0.1, 0.9, 0, 0});
  const expected_results expected(model, {std::string(400, 'A') + std::string(800, 'C')});
  CHECK(hmm::log_likelihoods(model, expected.source)[0] == Approx(-1006.0156).margin(5e-5));
  CHECK(expected.path == reference::path(1200, 1));
  for_all_targets([&] { expected.check(); });
  expected_results(model, {std::string(30'000, 'A') + std::string(30'001, 'C')}).check();
}

TEST_CASE("states that are far apart, die and are entered again keep their exact weights") {
  std::mt19937_64 random(8);
  for (const std::size_t size : {2, 4, 8, 13, 20, 40}) {
    CAPTURE(size);
    // Any later state may follow. All but the first lack a letter, and the first is far behind.
    std::vector<hmm::state> states;
    std::vector<double> rows(size * (size + 2));
    rows[0] = 1;
    for (std::size_t i = 0; i < size; ++i) {
      states.push_back({std::to_string(i), std::to_string(i)});
      double* const next = &rows[size + i * (size + 1)];
      for (std::size_t j = i + 1; j < size; ++j) next[j] = j % 3 == 0 ? 1e-200 : 1e-4;
      next[i] = 1 - std::reduce(next, next + size);
      const double rare = i == 0 ? 1e-30 : 0;
      for (std::size_t base = 0; base < 4; ++base) rows.push_back(base == i % 4 ? rare : 1.0 / 3);
    }
    std::string letters;
    for (std::size_t t = 0; t < 60'000 / size; ++t)
      letters += "ACGT"[(t / 300 + 1 + random() % 3) % 4];
    const expected_results expected(hmm::model(states, 0, rows), {letters, letters.substr(0, 700)});
    for_all_targets([&] { expected.check(); });
  }
}

TEST_CASE("a guessed entry is kept only where the model has forgotten") {
  // G says nothing of the state, so a lane that warms up within a run of G guesses wrongly.
  hmm::model model(
      {{"a", "a"}, {"c", "c"}}, 0,
      {0.5, 0.5, 0.99999, 1e-5, 0, 1e-5, 0.99999, 0, 0.5, 0.2, 0.3, 0, 0.2, 0.5, 0.3, 0});
  std::mt19937_64 random(GENERATE(range(0, 6)));
  std::string letters(5'000'000, 'A');
  for (std::size_t t = 0; t < letters.size(); ++t)
    letters[t] = (random() % 4 == 0) == (t / 700 % 2 == 0) ? 'A' : 'C';
  for (int run = 0; run < 8; ++run) letters.replace(random() % 4'900'000, 30'000, 30'000, 'G');
  const genome source = make_genome({{"a", letters}});

  // Going letter by letter takes every entry from checkpoints.
  std::vector<double> wanted(letters.size() / 1000);
  hmm::state_posteriors(model, source, [&](const contig& part, auto rows) {
    for (std::size_t t = 0; t < part.length; ++t) wanted[(part.first + t) / 1000] += rows[2 * t];
  });
  std::vector<double> found;
  hmm::binned_posteriors(model, source, 0, 1000, [&](auto bins) {
    for (const hmm::segment& bin : bins) found.push_back(bin.mass);
  });
  CHECK(distance(found, wanted) < 1e-8);
  const std::vector<double> uses = hmm::counter(model, source)(model).uses;
  CHECK(distance({std::reduce(&uses[model.emit_at(0, 0)], &uses[model.emit_at(1, 0)])},
                 {std::reduce(wanted.begin(), wanted.end())}) < 1e-10);
}

TEST_CASE("an impossible letter is named with its record and position") {
  hmm::model model({{"a", "a"}}, 0, {1, 1, 0, 0.5, 0.5, 0, 0});
  const std::size_t before = GENERATE(0, 7, 40'003);
  const genome source = make_genome(
      {{"fine", "AC"}, {"bad", std::string(12, 'N') + std::string(before, 'A') + "GAAAAAAAAT"}});
  const std::string message =
      "record bad is impossible under the model: no path gets past the G at position " +
      std::to_string(before + 13);
  CHECK(hmm::log_likelihoods(model, source) == std::vector{2 * std::log(0.5), -HUGE_VAL});
  CHECK_THROWS_WITH(hmm::decode_viterbi(model, source, [](auto) {}), message);
  CHECK_THROWS_WITH(hmm::counter(model, source)(model), message);
}

TEST_CASE("labels constrain the expected counts, and best-path counts follow the best path") {
  std::mt19937_64 random(5);
  reference::chain run{reference::random_model(family::dense, 4, 1, random),
                       reference::random_letters(20'000, true, random)};
  const genome source = make_genome({{"a", run.letters}});
  const auto [states, score] = run.viterbi();
  run.labels.assign(states.begin(), states.end());
  const hmm::counts along_path = hmm::counter(run.hmm, source, chain_job::best_path)(run.hmm);
  CHECK(distance(along_path.uses, reference::forward_backward(run).counts) < 1e-9);
  CHECK(along_path.log_likelihood == score);

  run.hmm = reference::edited(
      run.hmm, [](auto& own) { own.states[1].label = own.states[3].label = "shared"; });
  const std::vector<constrained_span> spans{
      {0, 3, 2}, {3, 900, 1}, {5000, 7001, 2}, {19'990, 10, 3}};
  run.labels.assign(run.length(), -1);
  for (const constrained_span& span : spans)
    std::fill_n(&run.labels[span.first], span.length, span.constraint - 1);
  CHECK(distance(hmm::counter(run.hmm, source, chain_job::counts, spans)(run.hmm).uses,
                 reference::forward_backward(run).counts) < 1e-9);
}

TEST_CASE("the number of threads changes no bit") {
  std::mt19937_64 random(6);
  const hmm::model model = reference::random_model(family::sticky, 3, 1, random);
  const genome source =
      make_genome({{"a", reference::random_letters(4'000'000, false, random)}, {"b", "ACGT"}});
  const auto results = [&](std::size_t threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    std::vector<hmm::segment> segments;
    hmm::decode_viterbi(model, source, hmm::append_to(segments));
    hmm::binned_posteriors(model, source, 0, 1000, hmm::append_to(segments));
    return std::tuple(hmm::log_likelihoods(model, source), hmm::counter(model, source)(model).uses,
                      segments);
  };
  CHECK((results(1) == results(4)));
}

TEST_CASE("the same recurrence counts best paths") {
  std::mt19937_64 random(7);
  using S = counting<>;
  const reference::chain run{reference::random_model(family::tied, 3, 0, random), "ACGTTA"};
  const auto rounded = [](double log_weight) { return std::llrint(log_weight * 1e6); };
  const auto edge = [&](std::size_t t, std::size_t i, std::size_t j) {
    return run.move(t, i, j) > 0 ? S::value{rounded(std::log(run.move(t, i, j))) +
                                                rounded(std::log(run.emissions(t)[j])),
                                            1}
                                 : S::zero();
  };
  S::value total = S::zero();
  for (const S::value& each : forward<S>({S::one(), S::zero(), S::zero()}, run.length(), edge))
    total = S::plus(total, each);
  const double best = run.viterbi().second;
  std::uint64_t ties = 0;
  run.for_all_paths(
      [&](const reference::path&, double score) { ties += score > best - 1e-6 ? 1 : 0; });
  CHECK(total.paths == ties);
}
