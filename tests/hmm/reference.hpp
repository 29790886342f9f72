#pragma once

// Plain versions of what the library computes, which share none of its kernel: a recurrence in
// logarithms over all states and letters, and the enumeration of all paths.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "dnadice/hmm/model.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace reference {

using dnadice::hmm::model;
using path = std::vector<std::uint8_t>;
using table = std::vector<std::vector<double>>;

inline double log_sum(const std::vector<double>& terms) {
  const double largest = std::ranges::max(terms);
  if (std::isinf(largest)) return largest;
  double sum = 0;
  for (const double term : terms) sum += std::exp(term - largest);
  return largest + std::log(sum);
}

/// One gap-free sequence under a model.
struct chain {
  model hmm;
  std::string letters;
  std::vector<int> labels = {};  ///< The label that each letter must have, or -1.

  std::size_t size() const { return hmm.size(); }
  std::size_t length() const { return letters.size(); }

  /// Each emission that fits letter t, as an offset from a state's first, and the number of rows.
  std::pair<std::vector<std::size_t>, double> fitting(std::size_t t) const {
    std::vector<std::size_t> places{0};
    double rows = 1;
    for (std::size_t back = hmm.order() + 1; back-- > 0;) {
      std::vector<std::size_t> longer;
      for (const std::size_t place : places) {
        for (unsigned base = 0; base < 4; ++base) {
          if (back > t || (dnadice::bases_of(letters[t - back]) >> base & 1) != 0)
            longer.push_back(4 * place + base);
        }
      }
      rows = static_cast<double>(places.size());
      places = longer;
    }
    return {places, rows};
  }

  /// The probability of letter t in each state.
  std::vector<double> emissions(std::size_t t) const {
    const auto [places, rows] = fitting(t);
    std::vector<double> sums(size());
    for (std::size_t j = 0; j < size(); ++j) {
      if (!labels.empty() && labels[t] >= 0 && hmm.states()[j].label != hmm.labels()[labels[t]])
        continue;
      for (const std::size_t place : places) sums[j] += hmm.parameters()[hmm.emit_at(j, 0) + place];
      sums[j] = letters[t] == 'N' ? 1 : sums[j] / rows;
    }
    return sums;
  }
  double move(std::size_t t, std::size_t i, std::size_t j) const {
    return t > 0 ? hmm.next(i, j) : i == 0 ? hmm.start(j) : 0;
  }
  double finish(std::size_t j) const { return hmm.has_end() ? hmm.end(j) : 1; }

  double log_probability(const path& states) const {
    double sum = std::log(finish(states.back()));
    for (std::size_t t = 0; t < length(); ++t)
      sum += std::log(move(t, t > 0 ? states[t - 1] : 0, states[t])) +
             std::log(emissions(t)[states[t]]);
    return sum;
  }

  /// Visits every path, in the order of the tie rule.
  void for_all_paths(const auto& visit) const {
    for (path states(length());;) {
      visit(states, log_probability(states));
      std::size_t t = 0;
      while (t < length() && ++states[t] == size()) states[t++] = 0;
      if (t == length()) return;
    }
  }

  /// On weights rounded to 2^-32, as integers.
  std::pair<path, double> viterbi() const {
    constexpr std::int64_t never = INT64_MIN / 4;
    const auto rounded = [&](double p) {
      return p > 0 ? std::llrint(std::log(p) * 0x1p32) : never;
    };
    std::vector<std::int64_t> score(size());
    std::vector<std::int64_t> moves(size() * size());
    std::vector<path> sources(length(), path(size()));
    for (std::size_t t = 0; t < length(); ++t) {
      for (std::size_t at = 0; at < moves.size() && t < 2; ++at)
        moves[at] = rounded(move(t, at / size(), at % size()));
      const std::vector<double> emitted = emissions(t);
      std::vector<std::int64_t> after(size());
      for (std::size_t j = 0; j < size(); ++j) {
        const auto reach = [&](std::size_t i) { return score[i] + moves[i * size() + j]; };
        for (std::size_t i = 0; i < size(); ++i) {
          if (reach(i) > reach(sources[t][j])) sources[t][j] = i;
        }
        after[j] = std::max<std::int64_t>(never, reach(sources[t][j]) + rounded(emitted[j]) +
                                                     (t + 1 == length() ? rounded(finish(j)) : 0));
      }
      score = after;
    }
    path states(length());
    states.back() = std::ranges::max_element(score) - score.begin();
    for (std::size_t t = length() - 1; t > 0; --t) states[t - 1] = sources[t][states[t]];
    return {states,
            std::ranges::max(score) < never / 2 ? -HUGE_VAL : std::ranges::max(score) * 0x1p-32};
  }
};

/// Each row is kept relative to its own sum, so that long sequences lose no digits.
struct forward_backward {
  double log_likelihood = 0;
  table posteriors;
  std::vector<double> counts;

  explicit forward_backward(const chain& run) : counts(run.hmm.parameters().size()) {
    const std::size_t size = run.size();
    const std::size_t length = run.length();
    table emit(length);
    table moves[2] = {table(size, std::vector<double>(size)),
                      table(size, std::vector<double>(size))};
    for (std::size_t at = 0; at < 2 * size * size; ++at)
      moves[at % 2][at / 2 / size][at / 2 % size] =
          std::log(run.move(at % 2, at / 2 / size, at / 2 % size));
    const auto edge = [&](std::size_t t, std::size_t i, std::size_t j) {
      return moves[t > 0 ? 1 : 0][i][j] + emit[t][j];
    };

    table alpha(length + 1, std::vector<double>(size));
    std::vector<double> scales(length);
    std::vector<double> terms(size);
    for (std::size_t t = 0; t < length; ++t) {
      emit[t] = run.emissions(t);
      for (std::size_t j = 0; j < size; ++j) {
        emit[t][j] = std::log(emit[t][j]) + (t + 1 == length ? std::log(run.finish(j)) : 0);
        for (std::size_t i = 0; i < size; ++i) terms[i] = alpha[t][i] + edge(t, i, j);
        alpha[t + 1][j] = log_sum(terms);
      }
      scales[t] = log_sum(alpha[t + 1]);
      log_likelihood += scales[t];
      if (std::isinf(log_likelihood)) return;
      for (double& weight : alpha[t + 1]) weight -= scales[t];
    }

    posteriors.assign(length, std::vector<double>(size));
    std::vector<double> beta(size);
    for (std::size_t t = length; t-- > 0;) {
      std::vector<double> before(size);
      for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j < size; ++j) {
          terms[j] = edge(t, i, j) + beta[j] - scales[t];
          const double use = std::exp(alpha[t][i] + terms[j]);
          counts[t > 0 ? run.hmm.next_at(i, j) : run.hmm.start_at(j)] += use;
          posteriors[t][j] += use;
        }
        before[i] = log_sum(terms);
      }
      beta = before;
      count_letter(run, t);
    }
  }

  void count_letter(const chain& run, std::size_t t) {
    const std::vector<std::size_t> places = run.fitting(t).first;
    for (std::size_t j = 0; j < run.size(); ++j) {
      if (run.hmm.has_end() && t + 1 == run.length()) counts[run.hmm.end_at(j)] += posteriors[t][j];
      const double* row = &run.hmm.parameters()[run.hmm.emit_at(j, 0)];
      double sum = 0;
      for (const std::size_t place : places) sum += row[place];
      for (const std::size_t place : places)
        counts[run.hmm.emit_at(j, 0) + place] +=
            sum > 0 ? posteriors[t][j] * (row[place] / sum) : 0;
    }
  }
};

enum class family {
  dense,
  sticky,
  sparse,
  identity,
  periodic,
  left_to_right,
  tied,
  letter_states,
  tiny,
  ending
};
inline constexpr int family_count = 10;

inline model random_model(family kind, std::size_t size, std::size_t order,
                          std::mt19937_64& random) {
  std::vector<dnadice::hmm::state> states(size);
  for (std::size_t i = 0; i < size; ++i) states[i].name = states[i].label = "s" + std::to_string(i);
  const bool has_end = kind == family::ending;
  const auto weight = [&] {
    return kind == family::tied ? 1.0 + random() % 2 : 0.05 + random() % 1000 / 1000.0;
  };
  const auto move = [&](std::size_t i, std::size_t j) -> double {
    switch (kind) {
      case family::sticky:
        return i == j ? 3000 : weight();
      case family::sparse:
        return j == i || j == (i + 1) % size || j == 7 * i % size ? weight() : 0;
      case family::identity:
        return i == j ? 1 : 0;
      case family::periodic:
        return j == (i + 1) % size ? 1 : 0;
      case family::left_to_right:
        return j == i ? 500 : j == i + 1 ? weight() : 0;
      case family::tied:
        return 1;
      case family::tiny:
        return i == j ? 1 : 1e-90;
      default:
        return weight();
    }
  };
  const std::size_t table = std::size_t{4} << (2 * order);
  std::vector<double> rows(size * (size + 2 + table));
  for (std::size_t i = 0; i < size; ++i) {
    rows[i] = weight();
    double* next = &rows[size + i * (size + 1)];
    if (has_end) next[size] = i % 2 == 0 ? weight() / 10 : 0;
    for (std::size_t j = 0; j < size; ++j) next[j] = move(i, j);
    for (std::size_t at = 0; at < table; ++at) {
      double& emit = rows[size * (size + 2) + i * table + at];
      emit = kind == family::tiny && at % 4 == 1 + i % 2 ? 1e-90 : weight();
      if (kind == family::letter_states && size >= 4 && at % 4 != i % 4) emit = 0;
    }
  }
  for (std::size_t at = 0, row = 0; at < rows.size(); ++row) {
    const auto entries = std::span(rows).subspan(at, row == 0 ? size : row <= size ? size + 1 : 4);
    const double sum = std::accumulate(entries.begin(), entries.end(), 0.0);
    for (double& p : entries) p /= sum;
    at += entries.size();
  }
  return {states, order, rows};
}

/// The model after a change to its definition.
inline model edited(const model& hmm, const auto& change) {
  dnadice::hmm::definition defined = hmm.definition();
  change(defined);
  return model(defined);
}

/// With `ambiguous`, about one letter in 30 is, and there is no gap.
inline std::string random_letters(std::size_t length, bool ambiguous, std::mt19937_64& random) {
  std::string letters(length, 'A');
  for (std::size_t t = 0; t < length; ++t) {
    const char* usual = t / 700 % 2 == 0 ? "AACGTT" : "ACCGGT";
    letters[t] = ambiguous && random() % 30 == 0 ? "NNRYKBVS"[random() % 8] : usual[random() % 6];
  }
  return letters;
}

}  // namespace reference
