#include "catch.hpp"
#include "dnadice/em/free_parameters.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/hmm/posterior.hpp"
#include "dnadice/hmm/train.hpp"
#include "dnadice/hmm/training/labels.hpp"
#include "dnadice/hmm/training/starting_model.hpp"
#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/sequence/reader.hpp"
#include "hmm/reference.hpp"

using namespace dnadice;
using reference::family;

namespace {

const hmm::training_options textbook{
    .method = hmm::method::baum_welch, .iterations = 1, .tolerance = 0, .pseudocount = 0};

hmm::model two_states(const std::vector<double>& rows) {
  return {{{"a", "a"}, {"b", "b"}}, 0, rows};
}

auto near(const std::vector<double>& values, double margin) {
  return Catch::Matchers::Approx(values).epsilon(0).margin(margin);
}

/// Checks that no small change that keeps the constraints raises `objective`.
void check_maximum(const hmm::model& fitted, const auto& objective, double slack) {
  const em::free_parameters free(hmm::parameter_space_of(fitted));
  std::mt19937_64 random(1);
  const double best = objective(fitted);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<double> moved = fitted.parameters();
    for (double& p : moved) p *= 1 + 1e-3 * (static_cast<double>(random() % 201) / 100 - 1);
    free.normalise(moved);
    CHECK(objective(fitted.with_parameters(moved)) < best + slack);
  }
}

}  // namespace

TEST_CASE("Eisner's ice-cream spreadsheet (2002)") {
  const genome diary = make_genome({{"diary", "CGGCGCGCCGAGGAAACAAAGACAAACGGCGCC"}});
  hmm::model model =
      two_states({0.5, 0.5, 0.8, 0.1, 0.1, 0.1, 0.8, 0.1, 0.7, 0.2, 0.1, 0, 0.1, 0.2, 0.7, 0});
  CHECK(std::exp(hmm::log_likelihoods(model, diary)[0]) ==
        Approx(9.12e-19).epsilon(0).margin(1e-21));
  hmm::state_posteriors(model, diary, [](const contig&, std::span<const double> rows) {
    CHECK_THAT((std::vector{rows[1], rows[3]}), near({0.871, 0.977}, 5e-4));
  });
  model = reference::edited(model, [](auto& own) {
    own.states[0].start = 0.3;
    own.states[1].start = 0.7;
  });
  hmm::training_options ten = textbook;
  ten.iterations = 10;
  CHECK_THAT(hmm::train(model, diary, ten).fitted.parameters(),
             near({0, 1, 0.9337, 0.0663, 0, 0.0718, 0.865, 0.0632, 0.6407, 0.1481, 0.2112, 0,
                   0.00015, 0.5341, 0.4657, 0},
                  1e-3));
}

TEST_CASE("a state that is never visited or never left keeps its rows") {
  hmm::training_options settings;
  settings.pseudocount = GENERATE(0, 1);
  const hmm::model unvisited =
      two_states({1, 0, 1, 0, 0, 0.3, 0.7, 0, 0.25, 0.25, 0.25, 0.25, 0.1, 0.2, 0.3, 0.4});
  const hmm::model fitted = hmm::train(unvisited, make_genome({{"x", "AACG"}}), settings).fitted;
  CHECK(fitted.next(1, 0) == 0.3);
  CHECK(fitted.emit(1, 0, 2) == 0.3);
  CHECK(fitted.emit(0, 0, 3) == Approx(settings.pseudocount / (4 + 4 * settings.pseudocount)));

  const hmm::model last = two_states({1, 0, 0.5, 0.5, 0, 0.3, 0.7, 0, 1, 0, 0, 0, 0, 1, 0, 0});
  CHECK(hmm::train(last, make_genome({{"x", "AAAC"}}), settings).fitted.next(1, 0) == 0.3);
}

TEST_CASE("Baum-Welch never loses, and acceleration reaches its optimum in a third of the passes") {
  const genome sample = read_genome({DNADICE_TEST_DATA "/chr20-sample.fa.gz"});
  const hmm::model start = hmm::starting_models(sample, 4, 4, 0, {}, 1)[0];
  const std::vector<double> plain =
      hmm::train(start, sample, {.method = hmm::method::baum_welch, .iterations = 180}).objectives;
  const std::vector<double> fast =
      hmm::train(start, sample, {.iterations = plain.size() / 3}).objectives;
  CHECK(std::ranges::is_sorted(plain));
  CHECK(std::ranges::max(fast) >= plain.back());
}

TEST_CASE("frozen and tied entries hold, at a maximum among the models where they do") {
  std::mt19937_64 random(2);
  const genome source = make_genome({{"a", reference::random_letters(6000, true, random)}});
  hmm::definition defined = reference::random_model(family::sticky, 3, 1, random).definition();
  defined.freeze = {"start", "s0.emit.A.C", "s1.emit.G", "s2.next.s0"};
  defined.tie = {{"s0.emit.T", "s1.emit.T", "s2.emit.C"},
                 {"s0.next.s1", "s1.next.s0"},
                 {"s2.emit.A.A", "s2.emit.A.T"}};
  const hmm::model start(defined);
  const hmm::method method = GENERATE(hmm::method::accelerated, hmm::method::conditional);
  std::vector<constrained_span> labels;
  for (std::uint16_t k = 0; k < 8 && method == hmm::method::conditional; ++k)
    labels.push_back({k * 700U + 20, 600, static_cast<std::uint16_t>(1 + k % 3)});
  const hmm::training_options settings{.method = method, .tolerance = 1e-13};
  const hmm::model fitted = hmm::train(start, source, settings, labels).fitted;

  for (const std::string& reference : start.freeze()) {
    for (const std::size_t at : start.entries(reference))
      CHECK(fitted.parameters()[at] == start.parameters()[at]);
  }
  CHECK(fitted.emit(0, 3, 1) == fitted.emit(2, 1, 1));
  CHECK(fitted.next(0, 1) == fitted.next(1, 0));
  CHECK(fitted.emit(2, 0, 0) == fitted.emit(2, 0, 3));
  CHECK(hmm::read_model(model_value::parse(hmm::to_toml(fitted), "saved")).parameters() ==
        fitted.parameters());

  const hmm::training_set data(source, source.contigs, labels, settings);
  check_maximum(
      fitted,
      [&](const hmm::model& model) {
        double objective = data.log_likelihood(model);
        for (const double p : model.parameters()) objective += p > 0 ? std::log(p) : 0;
        return objective;
      },
      1e-7);
}

TEST_CASE("chains that overlap are refused") {
  const genome source = make_genome({{"a", "ACGTACGT"}});
  const contig whole = source.contigs[0];
  CHECK_THROWS_WITH(hmm::training_set(source, {whole.within(0, 5), whole.within(4, 8)}, {}, {}),
                    contains("must not overlap"));
}

TEST_CASE("the order of records changes a trained model only by rounding") {
  std::mt19937_64 random(3);
  std::vector<std::pair<std::string, std::string>> records;
  for (const std::size_t length : {30'000, 5, 200, 9000, 1})
    records.emplace_back("a", reference::random_letters(length, true, random));
  const hmm::model start = reference::random_model(family::sticky, 3, 2, random);
  const hmm::training_options settings{.method = hmm::method::baum_welch, .iterations = 5};
  const hmm::model first = hmm::train(start, make_genome(records), settings).fitted;
  std::ranges::reverse(records);
  CHECK_THAT(hmm::train(start, make_genome(records), settings).fitted.parameters(),
             near(first.parameters(), 1e-11));
}

TEST_CASE("votes, unlabelled bases and their regions become constraints") {
  const genome source = make_genome(
      {{"a", std::string(50, 'A') + std::string(10, 'N') + std::string(40, 'C')}, {"b", "ACGT"}});
  const hmm::model model = hmm::load_model("durbin");
  hmm::labelling known{.sources = {{"one", {{"a", 10, 30, "island"}, {"a", 20, 70, "island"}}},
                                   {"two", {{"a", 25, 80, "island"}}}},
                       .votes = 2,
                       .unlabelled = "background",
                       .within = {{{"a", 5, 90}}}};
  std::string drawn(source.bases.size(), '.');
  for (const constrained_span& span : hmm::to_constraints(known, model, source))
    drawn.replace(span.first, span.length, span.length, "?Ib"[span.constraint]);
  CHECK(drawn == ".....bbbbb" + std::string(15, '.') + std::string(35, 'I') + std::string(10, '.') +
                     std::string(10, 'b') + std::string(14, '.'));

  known.votes = 1;
  known.sources[1].intervals[0] = {"a", 25, 80, "background", 7};
  std::uint64_t either = 0;
  for (const constrained_span& span : hmm::to_constraints(known, model, source))
    either += span.allows(0) && span.allows(1) ? span.length : 0;
  CHECK(either == 35);
}
