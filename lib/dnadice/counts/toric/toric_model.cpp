#include "dnadice/counts/toric/toric_model.hpp"

#include <algorithm>

#include "dnadice/support/error.hpp"

namespace dnadice::counts {

toric_model read_toric_model(const model_value& file) {
  constexpr std::size_t most_rows = 2000;
  file.allow_only({"format", "kind", "matrix", "weights", "parameters", "outcomes"});
  toric_model model;
  model.matrix = read_matrix(file["matrix"]);
  const std::size_t size = model.matrix[0].size();
  if (size < 2) file["matrix"].fail("expected a column for each of two or more outcomes");
  if (model.matrix.size() > most_rows)
    file["matrix"].fail(fmt::format("expected at most {} rows", most_rows));
  model.parameters = read_names(file, "parameters", model.matrix.size(), "t", 1);
  model.outcomes = read_names(file, "outcomes", size, "p", 0);
  model.weights.assign(size, 1);
  if (const auto weights = file.find("weights")) {
    model.weights = read_rationals(*weights);
    if (model.weights.size() != size || std::ranges::min(model.weights).sign() <= 0)
      weights->fail(fmt::format("expected {} positive numbers, one for each column", size));
  }
  return model;
}

std::vector<std::size_t> free_parameters(const rational_matrix& matrix) {
  rational_matrix changes = transpose(matrix);
  for (rational_vector& column : changes) {
    for (std::size_t i = 0; i < matrix.size(); ++i) column[i] -= matrix[i][0];
  }
  return row_reduce(changes).pivots;
}

model as_model(const toric_model& toric) {
  return {[toric](const data_source& data, const fit_options& options) {
            const table given = data(tally::for_outcomes(toric.outcomes.size()));
            return fit_toric(toric, counts_of(given, toric.outcomes), options);
          },
          [toric](const describe_options& options) {
            description result{"toric", toric.parameters, toric.outcomes,
                               free_parameters(toric.matrix).size()};
            add_toric_invariants(result, toric, options.degree);
            return result;
          }};
}

}  // namespace dnadice::counts
