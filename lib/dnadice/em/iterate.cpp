#include "dnadice/em/iterate.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace dnadice::em {

fit iterate(const problem& task, parameters start, const options& settings) {
  fit result{.best = std::move(start), .objectives = {}};
  while (result.objectives.size() < settings.iterations && !result.converged) {
    step taken = task.update(result.best);
    result.converged = settings.tolerance > 0 && !result.objectives.empty() &&
                       taken.objective - result.objectives.back() <=
                           settings.tolerance * std::abs(taken.objective);
    result.objectives.push_back(taken.objective);
    result.best = std::move(taken.next);
    if (settings.on_iteration) settings.on_iteration(result);
  }
  return result;
}

void normalise_rows(std::span<double> values, std::span<const std::size_t> row_sizes) {
  for (const std::size_t size : row_sizes) {
    const std::span<double> row = values.first(size);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row) value = sum > 0 ? value / sum : 0;
    values = values.subspan(size);
  }
}

}  // namespace dnadice::em
