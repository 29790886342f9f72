#include <set>

#include "catch.hpp"
#include "dnadice/hmm/decoding/other_paths.hpp"
#include "dnadice/hmm/model/reachable.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "hmm/reference.hpp"

using namespace dnadice;
using reference::family;

namespace {

/// A line, and then a ring that is cut `origin` letters into `text`.
genome line_and_ring(const std::string& line, const std::string& text, std::size_t origin = 0) {
  genome made =
      make_genome({{"line", line}, {"ring", text.substr(origin) + text.substr(0, origin)}});
  made.records[1].circular = true;
  return made;
}

/// The logarithm of the sum over all paths that end in the state before their first.
double sum_over_closed_paths(const hmm::model& model, const std::string& text) {
  const reference::chain twice{model, text + text};
  std::vector<double> closed;
  for (std::size_t first = 0; first < model.size(); ++first) {
    std::vector<double> before(model.size(), -HUGE_VAL);
    before[first] = 0;
    for (std::size_t t = text.size(); t < twice.length(); ++t) {
      std::vector<double> after = twice.emissions(t);
      for (std::size_t j = 0; j < model.size(); ++j) {
        std::vector<double> terms = before;
        for (std::size_t i = 0; i < model.size(); ++i) terms[i] += std::log(model.next(i, j));
        after[j] = std::log(after[j]) + reference::log_sum(terms);
      }
      before = after;
    }
    closed.push_back(before[first]);
  }
  return reference::log_sum(closed);
}

/// The same model, which the sparse schedule then runs.
hmm::model with_a_silent_state(const hmm::model& model) {
  return reference::edited(model, [](hmm::definition& defined) {
    defined.states.push_back({.name = "x", .next = defined.states[1].next, .emit = hmm::silence{}});
    defined.states[1].next = {{"x", 1}};
  });
}

reference::path labels_on_ring(const std::vector<hmm::segment>& segments, std::size_t length) {
  reference::path labels(length);
  for (const hmm::segment& each : segments) {
    for (std::uint64_t t = each.start; t < each.end; ++t) labels[t % length] = each.label;
  }
  return labels;
}

}  // namespace

TEST_CASE("the likelihood of a ring is the sum over its closed paths, wherever it is cut") {
  std::mt19937_64 random(1);
  const std::size_t length = GENERATE(100, 700, 60'000);
  const hmm::model model =
      reference::random_model(GENERATE(family::dense, family::ending), 3, 2, random);
  const std::string text = reference::random_letters(length, true, random);
  const double wanted = sum_over_closed_paths(model, text);
  const double of_line = reference::forward_backward({model, "ACGTT"}).log_likelihood;
  for (const std::size_t origin : {0, 1, 77}) {
    const std::vector<double> found =
        hmm::log_likelihoods(model, line_and_ring("ACGTT", text, origin));
    CHECK(found[0] == Approx(of_line).epsilon(1e-12));
    CHECK(found[1] == Approx(wanted).epsilon(1e-11));
  }
}

TEST_CASE("a ring with a gap scores as the line that begins after the gap") {
  std::mt19937_64 random(2);
  const hmm::model model = reference::random_model(family::sticky, 3, 1, random);
  const std::string text = reference::random_letters(400, false, random);
  const genome source = line_and_ring(text, text + std::string(20, 'N'), GENERATE(0, 150, 410));
  for (const auto& totals :
       {hmm::log_likelihoods(model, source), hmm::viterbi_scores(model, source)})
    CHECK(totals[1] == Approx(totals[0]).epsilon(1e-12));
}

TEST_CASE("the counts of a ring are the derivatives of its likelihood, wherever it is cut") {
  std::mt19937_64 random(3);
  const hmm::model model = reference::random_model(family::dense, 3, 1, random);
  const std::string text = reference::random_letters(300, true, random);
  const auto count = [&](std::size_t origin, em::method method,
                         const std::vector<constrained_span>& labels = {}) {
    const genome source = line_and_ring("", text, origin);
    return hmm::training_set(source, source.contigs, labels, {.method = method})
        .lay_out(model)
        .count(model.parameters())
        .labelled;
  };
  const hmm::counts found = count(0, em::method::baum_welch);
  CHECK(found.log_likelihood == Approx(sum_over_closed_paths(model, text)).epsilon(1e-12));
  CHECK(found.uses[hmm::model::start_at(0)] == 0);
  for (const std::size_t at : {model.next_at(0, 0), model.next_at(2, 1), model.emit_at(1, 2, 1)}) {
    constexpr double step = 1e-5;
    const auto moved = [&](double by) {
      std::vector<double> values = model.parameters();
      values[at] += by;
      values[at + 1] -= by;
      return sum_over_closed_paths(model.with_parameters(values), text);
    };
    CHECK(found.uses[at] / model.parameters()[at] -
              found.uses[at + 1] / model.parameters()[at + 1] ==
          Approx((moved(step) - moved(-step)) / (2 * step)).margin(1e-4));
  }
  for (const em::method method : {em::method::baum_welch, em::method::viterbi}) {
    CHECK_THAT(
        count(0, method, {{100, 40, 2}}).uses,
        Catch::Matchers::Approx(count(120, method, {{0, 20, 2}, {280, 20, 2}}).uses).margin(1e-8));
  }
}

TEST_CASE("the best paths of a ring head the list of its closed paths") {
  std::mt19937_64 random(GENERATE(range(0, 12)));
  constexpr std::size_t length = 9;
  const hmm::model plain = reference::random_model(family::dense, 3, 0, random);
  const hmm::model model = GENERATE(false, true) ? with_a_silent_state(plain) : plain;
  const reference::chain run{plain, reference::random_letters(length, false, random)};
  const auto score_of = [&](const reference::path& states) {
    return run.log_probability(states) - std::log(plain.start(states[0])) +
           std::log(plain.next(states.back(), states[0]));
  };
  std::vector<std::pair<double, reference::path>> closed;
  run.for_all_paths([&](const reference::path& states, double) {
    closed.emplace_back(score_of(states), states);
  });
  std::ranges::sort(closed, std::greater());
  const reference::path best = closed[0].second;
  std::erase_if(closed, [&](const auto& each) {
    return std::ranges::equal(each.second, best, std::not_equal_to());
  });

  const genome source = line_and_ring("", run.letters);
  std::vector<hmm::segment> decoded;
  hmm::decode_viterbi(model, source, hmm::append_to(decoded));
  reference::path labels(length);
  hmm::viterbi_labels(model, source, labels);
  CHECK(labels == labels_on_ring(decoded, length));
  std::set<reference::path> seen;
  hmm::best_paths(model, source, 40, [&](const hmm::ranked_path& path) {
    const reference::path states = labels_on_ring(path.segments, length);
    if (path.rank == 1) CHECK((path.segments == decoded));
    CHECK(path.log_probability == Approx(closed[path.rank - 1].first).margin(1e-7).epsilon(0));
    CHECK(path.log_probability == Approx(score_of(states)).margin(1e-7).epsilon(0));
    seen.insert(states);
  });
  CHECK(seen.size() == 40);
}

TEST_CASE("a model that cannot go round reads a ring as a line") {
  std::mt19937_64 random(4);
  const hmm::model model = reference::random_model(family::left_to_right, 3, 0, random);
  const std::string text = reference::random_letters(500, false, random);
  const std::vector<double> totals = hmm::log_likelihoods(model, line_and_ring(text, text));
  CHECK(totals[0] == totals[1]);

  for (const family kind : {family::identity, family::periodic, family::sparse})
    CHECK(hmm::recurrent_states(reference::random_model(kind, 5, 0, random)) ==
          std::vector(5, true));
  const hmm::model entered = reference::edited(model, [](hmm::definition& defined) {
    defined.states[0].next = {{"s1", 1}};
    defined.states[2].next = {{"s1", 1}};
  });
  CHECK(hmm::recurrent_states(entered) == std::vector{false, true, true});
}
