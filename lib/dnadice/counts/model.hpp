#pragma once

#include <functional>
#include <memory>

#include "dnadice/counts/fit.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::homotopy {
struct proof;
}

namespace dnadice::counts {

struct linear_model;

/// A model with more critical points than this is refused, unless the options say otherwise.
inline constexpr std::uint64_t default_most_points = 250'000;

/// What to count if the data turn out to be sequence, and not a table.
struct tally {
  enum class unit { nothing, words, pairs, columns };
  /// Words have one column of 4^length rows, in alphabetical order. Pairs are 4 × 4. The columns of
  /// n aligned records are 4^(n−1) × 4, the first record's letter varying slowest.
  unit of = unit::nothing;
  std::size_t length = 1;            ///< The letters of a word, or the distance within a pair.
  std::size_t step = 1;              ///< From one word or pair to the next.
  std::size_t group = 0;             ///< The records of each alignment; 0 if all make one.
  bool overlap_is_modelled = false;  ///< If not, overlapping words get no tests and no errors.
  bool omits_unseen = false;         ///< Whether a list of words may leave out counts of 0.

  /// Words, if there are 4, 16, 64, … outcomes; otherwise nothing.
  static tally for_outcomes(std::size_t outcomes);
};

/// Gives the user's table, or counts the user's sequence as asked. May be called again.
using data_source = std::function<table(const tally&)>;

/// A view of `data` that keeps the names of the aligned records that it counts.
data_source noting_records(const data_source& data, std::vector<std::string>& records);

struct fit_options {
  bool all = false;  ///< Find every critical point.
  std::uint64_t seed = 1;
  /// Bootstrap replicates. By default there are some where χ² fails, if they are cheap.
  std::optional<std::size_t> bootstrap = {};
  bool list_points = true;  ///< If not, critical points need only be counted.
  /// Takes critical points that are too many to keep, batch by batch, from one thread at a time.
  std::function<void(std::span<const critical_point>)> stream = {};
  std::uint64_t most_points = default_most_points;
  std::optional<std::size_t> samples = {};  ///< How many a covariance matrix was made from.
  /// Takes the equations and certificates of each system that homotopy solves.
  std::function<void(homotopy::proof)> on_proof = {};
};

struct describe_options {
  std::size_t degree = 3;  ///< The highest degree of invariants to look for.
  std::uint64_t seed = 1;
  std::uint64_t most_points = default_most_points;
};

/// A statistical model, as the commands `mle` and `describe` see it.
struct model {
  std::function<counts::fit(const data_source&, const fit_options&)> fit;
  std::function<description(const describe_options&)> describe;
  std::shared_ptr<const linear_model> linear = {};  ///< Its forms, if it is linear.
  std::vector<interval> ranges = {};  ///< Of its parameters, if it has a `polynomial_model`.
};

/// Fits a model, as the command `mle` does. See counting/data.hpp for sources of data.
fit mle(const model& chosen, const data_source& data, const fit_options& options = {});

// The next four read the table of families, in model/count_families.cpp.

/// The model in a file, a built-in one, or one of a family by name, such as "rank:4x4:2".
model open_model(const std::string& path_or_name);
model open_model(const model_value& file);
/// What the `kind` of a file that this opens may be.
std::vector<std::string> file_kinds();
/// The file or built-in model of that name, or nothing if it names one of a family.
std::optional<model_value> find_model_file(const std::string& path_or_name);

/// The whole numbers in a family's name: 4, 4 and 2 of "rank:4x4:2". Throws a `usage_error`
/// if anything else follows the first colon.
std::vector<std::size_t> numbers_in(std::string_view name);

}  // namespace dnadice::counts
