#include <map>

#include "catch.hpp"
#include "dnadice/hmm/decoding/constrained_decoding.hpp"
#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/describe.hpp"
#include "dnadice/hmm/islands.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/simulate.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/sequence/strand.hpp"
#include "hmm/reference.hpp"
#include "targets.hpp"

using namespace dnadice;
using reference::family;

namespace {

reference::path labels_along(const std::vector<hmm::segment>& segments) {
  reference::path labels;
  for (const hmm::segment& each : segments) labels.insert(labels.end(), each.length(), each.label);
  return labels;
}

reference::path labels_of(const hmm::model& model, reference::path states) {
  const std::vector<std::size_t>& labels = model.label_of_states();
  for (std::uint8_t& state : states) state = labels[state];
  return states;
}

bool runs_are_long(const reference::path& labels, const std::vector<std::uint64_t>& shortest) {
  for (std::size_t start = 0, end = 0; start < labels.size(); start = end) {
    while (end < labels.size() && labels[end] == labels[start]) ++end;
    if (end - start < std::min<std::uint64_t>(shortest[labels[start]], labels.size())) return false;
  }
  return true;
}

/// The best score of a path with long runs, or with `only` these labels. It is Viterbi's algorithm
/// on pairs of a state and the age of its run.
double best_with_long_runs(const reference::chain& run, const std::vector<std::uint64_t>& shortest,
                           const reference::path& only = {}) {
  const std::vector<std::size_t>& label = run.hmm.label_of_states();
  reference::table before;
  for (std::size_t t = 0; t < run.length(); ++t) {
    const std::vector<double> emissions = run.emissions(t);
    reference::table after;
    for (std::size_t j = 0; j < run.size(); ++j) {
      std::vector<double>& ages = after.emplace_back(shortest[label[j]], -HUGE_VAL);
      if (!only.empty() && only[t] != label[j]) continue;
      if (t == 0) ages[0] = std::log(run.move(0, 0, j) * emissions[j]);
      for (std::size_t i = 0; i < before.size(); ++i) {
        const double weight = std::log(run.move(t, i, j) * emissions[j]);
        if (label[i] != label[j]) ages[0] = std::max(ages[0], before[i].back() + weight);
        for (std::size_t age = 0; age < ages.size() && label[i] == label[j]; ++age) {
          double& older = ages[std::min(age + 1, ages.size() - 1)];
          older = std::max(older, before[i][age] + weight);
        }
      }
    }
    before = std::move(after);
  }
  double best = -HUGE_VAL;
  for (const std::vector<double>& ages : before) best = std::max(best, ages.back());
  return best;
}

reference::chain tiny_case(int trial, std::mt19937_64& random) {
  const family kind =
      std::array{family::dense, family::sparse, family::ending, family::left_to_right}[trial % 4];
  reference::chain run{reference::random_model(kind, 3, random() % 2, random),
                       reference::random_letters(1 + random() % 7, true, random)};
  if (trial % 3 > 0)
    run.hmm = reference::edited(run.hmm, [](auto& own) { own.states[2].label = "s0"; });
  return run;
}

}  // namespace

TEST_CASE("least lengths and posterior decoding pick the best of all allowed paths") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    CAPTURE(trial);
    const reference::chain run = tiny_case(trial, random);
    const genome source = make_genome({{"a", run.letters}});
    const std::vector<std::uint64_t> shortest =
        trial % 5 == 0 ? std::vector<std::uint64_t>(3, 1)
                       : std::vector<std::uint64_t>{1 + random() % 4, 1 + random() % 4, 2};
    const reference::table posteriors = reference::forward_backward(run).posteriors;
    const auto gain = [&](const reference::path& labels) {
      double sum = 0;
      const reference::path of_state = labels_of(run.hmm, {0, 1, 2});
      for (std::size_t at = 0; at < 3 * labels.size(); ++at)
        sum += of_state[at % 3] == labels[at / 3] ? posteriors[at / 3][at % 3] : 0;
      return sum;
    };
    std::map<reference::path, double> allowed;
    run.for_all_paths([&](const reference::path& states, double score) {
      const reference::path labels = labels_of(run.hmm, states);
      if (std::isinf(score) || !runs_are_long(labels, shortest)) return;
      double& best = allowed.try_emplace(labels, score).first->second;
      best = std::max(best, score);
    });
    std::vector<hmm::segment> probable;
    std::vector<hmm::segment> accurate;
    if (allowed.empty()) {
      CHECK_THROWS_WITH(hmm::decode_long_runs(run.hmm, source, shortest, hmm::append_to(probable)),
                        contains("no path"));
      continue;
    }
    hmm::decode_long_runs(run.hmm, source, shortest, hmm::append_to(probable));
    hmm::decode_posterior(run.hmm, source, shortest, hmm::append_to(accurate));
    REQUIRE(allowed.contains(labels_along(accurate)));
    double best_score = -HUGE_VAL;
    double best_gain = 0;
    for (const auto& [labels, score] : allowed)
      std::tie(best_score, best_gain) =
          std::pair(std::max(best_score, score), std::max(best_gain, gain(labels)));
    CHECK(allowed.at(labels_along(probable)) > best_score - 1e-8);
    CHECK(gain(labels_along(accurate)) > best_gain - 1e-9);
  }
}

TEST_CASE("least lengths over a long chain equal a recurrence on the ages of runs") {
  std::mt19937_64 random(5);
  const std::size_t size = GENERATE(2, 4, 7);
  const bool shares_a_label = GENERATE(false, true);
  const bool mixed = GENERATE(false, true);
  CAPTURE(size, shares_a_label, mixed);
  hmm::definition defined = reference::random_model(family::dense, size, 0, random).definition();
  defined.states[1].emit = hmm::emission_definition{0, {0.5, 0.25, 0.25, 0}};
  if (shares_a_label && size > 2) defined.states[2].label = "s1";
  reference::chain run{hmm::model(defined), ""};
  for (std::size_t t = 0; t < 90'000 / size; ++t)
    run.letters += "AACGT"[random() % (t / 150 % 2 == 0 ? 5 : 4)];
  std::vector<std::uint64_t> shortest(size, 40);
  for (std::size_t k = 0; k < size && mixed; ++k) shortest[k] = std::array{1, 25, 3}[k % 3];
  const double best = best_with_long_runs(run, shortest);

  // Silent states on the way out of a state change nothing.
  defined.states.push_back({.name = "y", .next = defined.states[1].next, .emit = hmm::silence{}});
  defined.states.push_back({.name = "x", .next = {{"y", 1}}, .emit = hmm::silence{}});
  defined.states[1].next = {{"x", 1}};
  const auto labels_by = [&](const hmm::model& model) {
    std::vector<hmm::segment> found;
    hmm::decode_long_runs(model, make_genome({{"a", run.letters}}), shortest,
                          hmm::append_to(found));
    return labels_along(found);
  };
  const reference::path labels = labels_by(run.hmm);
  for (const reference::path& each : {labels, labels_by(hmm::model(defined))})
    CHECK(best_with_long_runs(run, shortest, each) == Approx(best).epsilon(1e-10));
  for_all_targets([&] { CHECK((labels_by(run.hmm) == labels)); });
}

TEST_CASE("least lengths that the best path meets anyway change nothing, over a long chain") {
  std::mt19937_64 random(2);
  const hmm::model model = reference::random_model(family::sticky, 3, 0, random);
  const genome source = make_genome({{"a", reference::random_letters(60'000, false, random)}});
  std::vector<double> rows = model.parameters();
  std::ranges::copy(std::array{0.33, 0.17, 0.17, 0.33, 0.17, 0.33, 0.33, 0.17},
                    &rows[model.emit_at(0, 0)]);
  const hmm::model distinct = model.with_parameters(rows);
  std::vector<hmm::segment> plain;
  std::vector<hmm::segment> constrained;
  hmm::decode_viterbi(distinct, source, hmm::append_to(plain));
  REQUIRE(plain.size() > 50);
  hmm::decode_long_runs(distinct, source,
                        std::vector(3, std::ranges::min(plain, {}, &hmm::segment::length).length()),
                        hmm::append_to(constrained));
  CHECK(reference::chain{distinct, letters(source, 0)}.log_probability(labels_along(constrained)) ==
        Approx(hmm::viterbi_scores(distinct, source)[0]).epsilon(1e-10));

  hmm::weigh_segments(distinct, source, plain);
  const reference::table posteriors =
      reference::forward_backward({distinct, letters(source, 0)}).posteriors;
  for (const hmm::segment& each : plain) {
    double mass = 0;
    for (std::uint64_t t = each.start; t < each.end; ++t) mass += posteriors[t][each.label];
    CHECK(each.mass == Approx(mass).epsilon(1e-9));
  }
}

TEST_CASE("the n best paths are the head of all paths, sorted") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 60; trial += 3) {
    const reference::chain run = tiny_case(trial, random);
    std::vector<double> scores;
    run.for_all_paths([&](const reference::path&, double score) {
      if (!std::isinf(score)) scores.push_back(score);
    });
    std::ranges::sort(scores, std::greater());
    std::map<reference::path, int> seen;
    hmm::best_paths(
        run.hmm, make_genome({{"a", run.letters}}), 25, [&](const hmm::ranked_path& path) {
          CHECK(path.log_probability == Approx(scores.at(path.rank - 1)).margin(1e-8).epsilon(0));
          CHECK(run.log_probability(labels_along(path.segments)) ==
                Approx(path.log_probability).margin(1e-8).epsilon(0));
          ++seen[labels_along(path.segments)];
        });
    CHECK(seen.size() == std::min<std::size_t>(25, scores.size()));
  }
}

TEST_CASE("sampled paths and simulated sequences come as often as their probabilities say") {
  std::mt19937_64 random(4);
  const reference::chain run{
      reference::random_model(GENERATE(family::dense, family::ending), 3, 1, random), "ACG"};
  constexpr std::size_t draws = 40'000;
  const auto check_frequency = [](std::size_t seen, double p) {
    CHECK(std::abs(seen - draws * p) <= 4.5 * std::sqrt(draws * p));
  };

  std::vector<hmm::segment> sampled;
  hmm::decode_sample(
      run.hmm,
      make_genome(std::vector<std::pair<std::string, std::string>>(draws, {"a", run.letters})), 1,
      hmm::append_to(sampled));
  const reference::path labels = labels_along(sampled);
  std::map<reference::path, std::size_t> paths;
  for (auto at = labels.begin(); at != labels.end(); at += 3) ++paths[{at, at + 3}];
  const double total = reference::forward_backward(run).log_likelihood;
  run.for_all_paths([&](const reference::path& states, double score) {
    check_frequency(paths[states], std::exp(score - total));
  });

  random_numbers numbers(1);
  std::map<std::string, std::size_t> sequences;
  for (std::size_t k = 0; k < draws; ++k) {
    std::string text;
    hmm::simulate(
        run.hmm, run.hmm.has_end() ? std::nullopt : std::optional<std::uint64_t>(2), numbers,
        [&](std::string_view more) { text += more; }, [](auto) {});
    ++sequences[text];
  }
  for (std::size_t word = 0; word < 16; ++word) {
    const std::string text{"ACGT"[word / 4], "ACGT"[word % 4]};
    check_frequency(sequences[text],
                    std::exp(reference::forward_backward({run.hmm, text}).log_likelihood));
  }
}

TEST_CASE("a description agrees with a long simulation") {
  const hmm::model durbin = hmm::load_model("durbin");
  CHECK(hmm::stationary_shares(durbin)[0] == Approx(1.0 / 101));
  CHECK(hmm::describe(durbin).states[1].mean_length == Approx(100'000));
  std::mt19937_64 random(5);
  const hmm::model model = reference::random_model(family::dense, 1, 2, random);
  std::string text;
  random_numbers numbers(1);
  hmm::simulate(
      model, 1'000'000, numbers, [&](std::string_view more) { text += more; }, [](auto) {});
  const cpg_counts counts = count_cpg(make_genome({{"a", text}}), 0, 0, text.size());
  CHECK(hmm::composition_of(model, 0).gc == Approx(counts.gc_share()).epsilon(0.01));
  CHECK(hmm::composition_of(model, 0).cpg_ratio == Approx(counts.cpg_ratio()).epsilon(0.02));
}

TEST_CASE("CpG counts, the reverse strand and the UCSC rule equal plain loops over the letters") {
  std::mt19937_64 random(6);
  std::string text = reference::random_letters(9001, true, random) + std::string(12, 'N');
  for (std::size_t k = 0; k < 40; ++k) {
    const std::string_view bag = k % 2 == 0 ? "AAAACTTTTG" : "ACCGGT";
    for (std::size_t left = random() % (k % 2 == 0 ? 2000 : 600); left > 0; --left)
      text += bag[random() % bag.size()];
  }
  const genome source = make_genome({{"other", "CGC"}, {"a", text}});
  std::string mirrored(text.rbegin(), text.rend());
  for (char& letter : mirrored)
    letter = "TGCANYRMVBS"[std::string_view("ACGTNRYKBVS").find(letter)];
  CHECK((letters(reverse_strand(source), 0) == mirrored));

  std::vector<std::array<std::uint64_t, 3>> expected;
  const auto cpg_at = [&](std::size_t at) { return text.compare(at, 2, "CG") == 0; };
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (!cpg_at(start)) continue;
    std::size_t peak = start;
    for (long at = start, sum = 0, best = 0;
         at < std::ssize(text) && (sum += cpg_at(at) ? 17 : -1) > 0; ++at) {
      if (sum > best) std::tie(best, peak) = std::pair(sum, at);
    }
    const std::string span = text.substr(start, peak + 2 - start);
    const double c = std::ranges::count(span, 'C');
    const double g = std::ranges::count(span, 'G');
    std::uint64_t cpg = 0;
    for (std::size_t at = start; at <= peak; ++at) cpg += cpg_at(at) ? 1 : 0;
    if (span.size() > 200 && c + g > 0.5 * span.size() && cpg * span.size() > 0.6 * c * g)
      expected.push_back({start, peak + 2, cpg});
    start = peak;
  }
  std::vector<std::array<std::uint64_t, 3>> found;
  for (const hmm::island& each : hmm::ucsc_islands(source))
    found.push_back({each.start, each.end, each.counts.cpg});
  REQUIRE(expected.size() > 1);
  CHECK(found == expected);
}
