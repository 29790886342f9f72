// The sparse schedule against the textbook recurrences, on random automata with silent states.

#include "dnadice/kernel/likelihoods.hpp"

#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "catch.hpp"
#include "dnadice/kernel/matrix_chain.hpp"
#include "dnadice/support/error.hpp"
#include "targets.hpp"

using namespace dnadice;

namespace {

constexpr std::uint32_t outside = automaton::outside;
using row = std::vector<long double>;

long double add_logs(long double a, long double b) {
  if (a < b) std::swap(a, b);
  return std::isinf(b) ? a : a + std::log1p(std::exp(static_cast<double>(b - a)));
}

struct problem {
  automaton moves;
  std::size_t columns = 3;
  std::vector<double> logarithms = {};
  std::vector<std::uint64_t> lengths = {};
  /// If the rows repeat, each of them once, and which is at each position.
  std::vector<double> table = {};
  std::vector<std::int64_t> symbols = {};

  void read_symbols() {
    logarithms.clear();
    for (const std::int64_t symbol : symbols) {
      const auto own = std::span(table).subspan(symbol * columns, columns);
      logarithms.insert(logarithms.end(), own.begin(), own.end());
    }
  }

  likelihood_matrix matrix() const { return {columns, logarithms, lengths}; }
};

/// One chain. Row t is after t letters, and has the outside as its last state.
class textbook {
 public:
  textbook(const problem& given, std::size_t first, std::size_t length)
      : given_(given), moves_(given.moves), first_(first), length_(length) {
    // Edges into emitting states, then into each silent state in turn, then to the end.
    order_.resize(moves_.edges.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](std::size_t index) -> std::ptrdiff_t {
      const std::uint32_t to = moves_.edges[index].to;
      return emits(to) ? -1 : std::ranges::find(moves_.silent, to) - moves_.silent.begin();
    });
  }

  /// With `path`, only the paths through those states.
  long double forward(const auto& plus, const std::uint16_t* path = nullptr) {
    alpha_.assign(length_ + 1, row(moves_.size() + 1, -HUGE_VALL));
    alpha_[0].back() = 0;
    total_ = -HUGE_VALL;
    for (std::size_t t = 0; t <= length_; ++t) {
      for (const std::size_t index : order_) {
        const std::uint32_t to = moves_.edges[index].to;
        if (!usable(t, to) || (path && emits(to) && to != path[t - 1])) continue;
        long double& sum = to == outside ? total_ : alpha_[t][to];
        sum = plus(sum, before(alpha_, t, index) + weight(t, index));
      }
    }
    for (std::uint32_t j = 0; j < moves_.size() && !moves_.has_end; ++j)
      total_ = emits(j) ? plus(total_, alpha_[length_][j]) : total_;
    return total_;
  }

  void backward(state_expectation& sums) {
    std::vector<row> beta(length_ + 1, row(moves_.size() + 1, -HUGE_VALL));
    for (std::uint32_t j = 0; j < moves_.size() && !moves_.has_end; ++j)
      beta[length_][j] = emits(j) ? 0 : -HUGE_VALL;
    for (std::size_t t = length_ + 1; t-- > 0;) {
      for (auto index = order_.rbegin(); index != order_.rend(); ++index) {
        const std::uint32_t to = moves_.edges[*index].to;
        if (!usable(t, to)) continue;
        const long double onward = weight(t, *index) + (to == outside ? 0 : beta[t][to]);
        before(beta, t, *index) = add_logs(before(beta, t, *index), onward);
        const double use =
            std::exp(static_cast<double>(before(alpha_, t, *index) + onward - total_));
        sums.edge_uses[*index] += use;
        if (emits(to)) sums.posteriors[place(t, to)] += use;
      }
    }
  }

 private:
  bool emits(std::uint32_t state) const { return state != outside && !moves_.is_silent(state); }
  bool usable(std::size_t t, std::uint32_t to) const {
    return to == outside ? t == length_ : t > 0 || !emits(to);
  }
  std::size_t place(std::size_t t, std::size_t state) const {
    return (first_ + t - 1) * given_.columns + moves_.columns[state];
  }
  long double weight(std::size_t t, std::size_t index) const {
    const automaton::edge& own = moves_.edges[index];
    return own.log_weight + (emits(own.to) ? given_.logarithms[place(t, own.to)] : 0.0L);
  }
  long double& before(std::vector<row>& rows, std::size_t t, std::size_t index) const {
    const automaton::edge& own = moves_.edges[index];
    return rows[emits(own.to) ? t - 1 : t][std::min<std::size_t>(own.from, moves_.size())];
  }

  const problem& given_;
  const automaton& moves_;
  std::size_t first_, length_;
  std::vector<std::size_t> order_;
  std::vector<row> alpha_;
  long double total_ = 0;
};

enum class shape { mixing, left_to_right, wide_range };

/// State 0 emits and has a loop, a start and an end, so every chain is possible.
problem random_problem(std::size_t size, shape kind, std::vector<std::uint64_t> lengths,
                       std::mt19937_64& random) {
  const auto weight = [&] { return -0.1 - static_cast<double>(random() % 3000) / 1000; };
  problem made{{{}, {}, {}, random() % 2 == 0}, 1 + random() % 11, {}, std::move(lengths)};
  automaton& moves = made.moves;
  for (std::uint32_t j = 0; j < size; ++j) {
    const bool silent = j > 0 && random() % 4 == 0;
    moves.columns.push_back(silent ? automaton::no_column : j % made.columns);
    if (silent) moves.silent.push_back(j);
  }
  for (std::uint32_t i = 0; i < size; ++i) {
    if (i == 0 || random() % 3 == 0) moves.edges.push_back({outside, i, weight()});
    if (moves.has_end && (i == 0 || random() % 3 == 0))
      moves.edges.push_back({i, outside, weight()});
    for (std::uint32_t j = 0; j < size; ++j) {
      const bool backward_allowed =
          !(moves.is_silent(i) && moves.is_silent(j)) && (kind != shape::left_to_right || i == j);
      if ((j > i || backward_allowed) && (j == 0 || j == i + 1 || random() % size < 1))
        moves.edges.push_back({i, j, weight()});
    }
  }
  made.logarithms.resize(made.columns * std::reduce(made.lengths.begin(), made.lengths.end()));
  for (std::size_t at = 0; at < made.logarithms.size(); ++at) {
    double& entry = made.logarithms[at] = 1 + weight();
    if (kind == shape::wide_range && random() % 2000 == 0) entry *= 900;
    if (kind == shape::mixing && at % made.columns > 0 && random() % 20 == 0) entry = -HUGE_VAL;
  }
  return made;
}

/// Each state has a column of its own, and moves on to the next. Half have a further move or two.
problem with_symbols(std::uint32_t size, std::size_t rows, std::vector<std::uint64_t> lengths,
                     std::mt19937_64& random) {
  const auto weight = [&] { return -0.1 - static_cast<double>(random() % 1000) / 1000; };
  problem made{{}, size, {}, std::move(lengths)};
  for (std::uint32_t i = 0; i < size; ++i) {
    made.moves.columns.push_back(size - 1 - i);
    made.moves.edges.push_back({outside, i, weight()});
    made.moves.edges.push_back({i, (i + 1) % size, i % 4 == 1 ? 0 : weight()});
    const auto further = static_cast<std::uint32_t>(i + 2 + random() % (size - 3));
    if (i % 2 == 0) made.moves.edges.push_back({i, further % size, weight()});
    if (i % 4 == 0) made.moves.edges.push_back({i, i, weight()});
  }
  made.table.resize(rows * size);
  std::ranges::generate(made.table, weight);
  made.symbols.resize(std::reduce(made.lengths.begin(), made.lengths.end()));
  for (std::int64_t& symbol : made.symbols) symbol = random() % rows;
  made.read_symbols();
  return made;
}

void check_close(const std::vector<double>& found, const std::vector<double>& wanted,
                 double within) {
  REQUIRE(found.size() == wanted.size());
  std::size_t wrong = 0;
  for (std::size_t k = 0; k < found.size(); ++k)
    wrong += std::abs(found[k] - wanted[k]) <= within * (1 + std::abs(wanted[k])) ? 0 : 1;
  CHECK(wrong == 0);
}

void check_problem(const problem& given) {
  const auto best = [](long double a, long double b) { return std::max(a, b); };
  const state_path path = best_path(given.moves, given.matrix());
  state_expectation wanted{{},
                           std::vector<double>(given.moves.edges.size()),
                           std::vector<double>(given.logarithms.size())};
  std::vector<double> best_scores;
  std::vector<double> path_scores;
  for (std::size_t first = 0; const std::size_t length : given.lengths) {
    textbook chain(given, first, length);
    best_scores.push_back(chain.forward(best));
    path_scores.push_back(chain.forward(best, &path.states[first]));
    wanted.log_likelihoods.push_back(chain.forward(add_logs));
    chain.backward(wanted);
    first += length;
  }
  check_close(path.log_probabilities, best_scores, 1e-9);
  check_close(path_scores, best_scores, 1e-9);
  std::vector<double> table_uses(given.table.size());
  for (std::size_t at = 0; at < given.symbols.size() * given.columns; ++at) {
    table_uses[given.symbols[at / given.columns] * given.columns + at % given.columns] +=
        wanted.posteriors[at];
  }
  for_all_targets([&] {
    CHECK((best_path(given.moves, given.matrix()).states == path.states));
    check_close(log_likelihoods(given.moves, given.matrix()), wanted.log_likelihoods, 1e-12);
    const state_expectation found = expect(given.moves, given.matrix());
    check_close(found.log_likelihoods, wanted.log_likelihoods, 1e-12);
    check_close(found.edge_uses, wanted.edge_uses, 1e-9);
    check_close(found.posteriors, wanted.posteriors, 1e-9);
    if (given.symbols.empty()) return;
    const state_expectation counted =
        expect(given.moves, {given.columns, given.table, given.lengths, given.symbols});
    check_close(counted.log_likelihoods, wanted.log_likelihoods, 1e-12);
    check_close(counted.edge_uses, wanted.edge_uses, 1e-9);
    check_close(counted.posteriors, table_uses, 1e-9);
  });
}

}  // namespace

TEST_CASE("short chains of unequal lengths share the lanes") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 45; ++trial) {
    CAPTURE(trial);
    std::vector<std::uint64_t> lengths(1 + random() % 11);
    for (std::uint64_t& length : lengths) length = 1 + random() % 35;
    check_problem(random_problem(1 + random() % 24, shape(trial % 3), lengths, random));
  }
}

TEST_CASE("long chains are joined from stretches, whether or not the automaton forgets") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 6; ++trial) {
    CAPTURE(trial);
    check_problem(random_problem(3 + random() % 9, shape(trial % 3), {3100, 257, 1}, random));
  }
}

TEST_CASE("states with columns of their own are counted in groups, on long chains and short") {
  std::mt19937_64 random(5);
  for (const std::size_t rows : {4, 30}) {
    CAPTURE(rows);
    check_problem(with_symbols(44, rows, {9000, 40, 1, 700, 3}, random));
  }
}

TEST_CASE("counts are right however slowly the automaton forgets") {
  std::mt19937_64 random(6);
  // Two states that the letters hardly tell apart, but for the two ends of the chain.
  for (const double change : {0.4, 0.05, 0.004, 1e-5}) {
    for (const double contrast : {0.0, 0.02}) {
      CAPTURE(change, contrast);
      problem given{complete_automaton(std::vector{0.5, 0.5},
                                       std::vector{1 - change, change, change, 1 - change}),
                    2,
                    {},
                    {20'000},
                    {-1, -1 - contrast, -1 - contrast, -1, -1, -4}};
      given.symbols.resize(given.lengths[0]);
      for (std::int64_t& symbol : given.symbols) symbol = random() % 2;
      given.symbols.front() = given.symbols.back() = 2;
      given.read_symbols();
      check_problem(given);
    }
  }
}

TEST_CASE("a cycle with no way out is counted") {
  std::mt19937_64 random(7);
  problem given = with_symbols(12, 4, {50, 31}, random);
  std::erase_if(given.moves.edges, [](const automaton::edge& own) {
    return own.from != outside && own.to != (own.from + 1) % 12;
  });
  check_problem(given);
}

TEST_CASE("a block whose history is too large runs in windows") {
  std::mt19937_64 random(3);
  check_problem(random_problem(2600, shape::mixing, {256, 70}, random));
}

TEST_CASE("threads change no bit of the sparse schedule's results") {
  std::mt19937_64 random(4);
  const problem given = random_problem(9, shape::wide_range, {40'000, 10}, random);
  const auto results = [&](std::size_t threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const state_expectation found = expect(given.moves, given.matrix());
    return std::tuple(found.log_likelihoods, found.edge_uses, found.posteriors,
                      best_path(given.moves, given.matrix()).states);
  };
  CHECK((results(1) == results(4)));

  const problem counted = with_symbols(44, 30, {300'000, 10}, random);
  const auto counts = [&](std::size_t threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const state_expectation found =
        expect(counted.moves, {counted.columns, counted.table, counted.lengths, counted.symbols});
    return std::tuple(found.log_likelihoods, found.edge_uses, found.posteriors);
  };
  CHECK((counts(1) == counts(4)));
}

TEST_CASE("a matrix of moves gives what its automaton does, with or without a schedule") {
  std::mt19937_64 random(5);
  for (const std::size_t size : {1, 3, 8, 13}) {
    for (const std::uint64_t length : {20, 2000}) {
      const auto draw = [&](std::size_t count) {
        std::vector<double> values(count);
        for (double& value : values) value = std::generate_canonical<double, 53>(random);
        return values;
      };
      const std::vector<double> start = draw(size);
      const std::vector<double> next = draw(size * size);
      const move_matrix moves{start, next};
      const problem given{
          complete_automaton(start, next), size, draw(size * (length + 1)), {length, 0, 1}};
      const state_expectation wanted = expect(given.moves, given.matrix());
      for_all_targets([&] {
        CHECK((best_path(moves, given.matrix()).states ==
               best_path(given.moves, given.matrix()).states));
        check_close(log_likelihoods(moves, given.matrix()), wanted.log_likelihoods, 1e-12);
        const state_expectation found = expect(moves, given.matrix());
        check_close(found.edge_uses, wanted.edge_uses, 1e-9);
        check_close(found.posteriors, wanted.posteriors, 1e-9);
      });
    }
  }
}

TEST_CASE("impossible chains and malformed input are named") {
  problem given{complete_automaton(std::vector{1.0, 0.0}, std::vector{0.5, 0.5, 0.0, 1.0}),
                2,
                std::vector<double>(2 * 1005),
                {5, 0, 1000}};
  given.logarithms[2 * 400] = given.logarithms[2 * 705 + 1] = -HUGE_VAL;
  const std::vector<double> totals = log_likelihoods(given.moves, given.matrix());
  CHECK(totals[0] == Approx(0).margin(1e-12));
  CHECK(totals[1] == 0);
  CHECK(totals[2] == -HUGE_VAL);
  const std::string message =
      "sequence 3 is impossible under the model: no path gets past position 701";
  CHECK_THROWS_WITH(best_path(given.moves, given.matrix()), message);
  CHECK_THROWS_WITH(expect(given.moves, given.matrix()), message);

  std::mt19937_64 random(8);
  problem counted = with_symbols(12, 5, {20'000}, random);
  std::fill_n(counted.table.begin(), counted.columns, -HUGE_VAL);
  std::ranges::replace(counted.symbols, 0, 1);
  counted.symbols[12'000] = counted.symbols[17'000] = 0;
  CHECK_THROWS_WITH(
      expect(counted.moves, {counted.columns, counted.table, counted.lengths, counted.symbols}),
      contains("past position 12001"));

  given.logarithms[0] = std::nan("");
  CHECK_THROWS_WITH(expect(given.moves, given.matrix()), contains("not a number"));
  given.lengths[0] = 4;
  CHECK_THROWS_AS(expect(given.moves, given.matrix()), error);
  given.moves.columns[1] = automaton::no_column;
  given.moves.silent = {1};
  CHECK_THROWS_WITH(expect(given.moves, given.matrix()), contains("must come before"));
}
