#include "dnadice/em/parameters.hpp"

#include <algorithm>
#include <numeric>

namespace dnadice::em {

void normalise_rows(std::span<double> values, std::span<const std::size_t> row_sizes) {
  for (const std::size_t size : row_sizes) {
    const std::span<double> row = values.first(size);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row) value = sum > 0 ? value / sum : 0;
    values = values.subspan(size);
  }
}

counts& counts::operator+=(const counts& more) {
  log_likelihood += more.log_likelihood;
  uses.resize(std::max(uses.size(), more.uses.size()));
  std::ranges::transform(more.uses, uses, uses.begin(), std::plus());
  return *this;
}

}  // namespace dnadice::em
