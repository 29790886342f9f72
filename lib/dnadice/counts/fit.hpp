#pragma once

#include <complex>
#include <optional>
#include <variant>

#include "dnadice/counts/exact/matrix.hpp"
#include "dnadice/counts/table.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {

/// A result that only some families have. Writers show it under `key`, which is in snake_case.
struct detail {
  std::string key;
  std::variant<bool, std::int64_t, double, std::string, std::vector<double>,
               std::vector<std::string>, std::vector<std::vector<double>>, rational_matrix>
      value;
  bool is_example = false;  ///< Whether other values fit as well.
  /// Of a matrix, if it has such. A list of numbers is one row.
  std::vector<std::string> row_names = {};
  std::vector<std::string> column_names = {};
};

struct interval {
  double low;
  double high;
};

struct estimate {
  std::string name;
  double value;  ///< NaN where the data say nothing about it.
  std::optional<rational> exact = {};
  std::optional<double> standard_error = {};
  std::optional<interval> profile = {};  ///< The 95% profile-likelihood interval.
  std::optional<interval> ties = {};     ///< The values that fit equally well, if not just one.
  bool is_example = false;               ///< Whether other values fit as well.
  int digits = 10;                       ///< How many of them can be trusted.
};

struct bootstrap_test {
  std::size_t replicates;
  double p_value;  ///< Of G.
};

/// How far the counts are from the fitted distribution.
struct goodness {
  double kl_divergence;
  double chi_squared;
  double g;
  std::int64_t degrees_of_freedom;
  /// Absent where the χ² distribution does not hold.
  std::optional<double> chi_squared_p_value = {};
  std::optional<double> g_p_value = {};
  std::optional<bootstrap_test> bootstrap = {};
};

struct critical_point {
  std::vector<std::complex<double>> theta = {};
  std::vector<std::complex<double>> p = {};  ///< May be left empty.
  bool real = false;
  bool positive = false;
  bool local_maximum = false;
  bool certified = false;
  std::optional<double> log_likelihood = {};  ///< Of a positive point.
  std::vector<detail> details = {};
};

enum class completeness { no, numerical, proved };

struct critical_set {
  /// Points found, streamed ones included. Each of the first four is part of the one before.
  std::uint64_t complex = 0;
  std::uint64_t real = 0;
  std::uint64_t positive = 0;
  std::uint64_t local_maxima = 0;
  std::uint64_t certified = 0;
  completeness complete = completeness::no;
  /// Those that did not go to `fit_options::stream`.
  std::vector<critical_point> points = {};

  /// Adds to the counts, not to `points`.
  void tally(const critical_point& point) {
    ++complex;
    real += point.real;
    positive += point.positive;
    local_maxima += point.local_maximum;
    certified += point.certified;
  }
};

/// A maximum-likelihood fit. Writers leave out the parts that are empty.
struct fit {
  std::vector<estimate> theta = {};
  std::vector<estimate> derived = {};  ///< What follows from `theta`, as the last of some weights.
  observations data = {};
  std::vector<double> p = {};      ///< One for each count.
  std::vector<double> log_p = {};  ///< Given by models whose `p` may underflow.
  rational_vector exact_p = {};
  double log_likelihood = 0;
  std::size_t dimension = 0;
  /// What holds with equality at a maximum on the boundary, such as "s <= 1" or "p2 >= 0".
  std::vector<std::string> boundary = {};
  std::optional<goodness> tests = {};
  std::optional<critical_set> critical = {};
  std::vector<detail> details = {};
  std::vector<std::string> notes = {};  ///< Whole sentences for the reader.
  std::vector<remedy> remedies = {};    ///< Settings that would give what the notes say is missing.
};

/// What a model implies without data.
struct description {
  std::string kind;  ///< Such as "linear" or "rank".
  std::vector<std::string> parameters = {};
  std::vector<std::string> outcomes = {};
  std::size_t dimension = 0;
  std::optional<std::uint64_t> ml_degree = {};
  std::vector<std::string> invariants = {};  ///< Polynomials in p0, p1, … that vanish on the model.
  std::vector<detail> details = {};
  std::vector<std::string> notes = {};
};

}  // namespace dnadice::counts
