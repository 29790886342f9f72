#include <algorithm>
#include <cmath>
#include <numeric>

#include "dnadice/counts/critical/rank.hpp"
#include "dnadice/counts/statistics.hpp"
#include "dnadice/em/iterate.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::counts::critical {
namespace {

/// EM's parameters: the weights, then each class's distributions over the rows and the columns.
class latent_classes {
 public:
  explicit latent_classes(const table_shape& shape) : shape_(shape), sizes_{shape.rank} {
    for (std::size_t k = 0; k < shape.rank; ++k)
      sizes_.insert(sizes_.end(), {shape.rows, shape.columns});
  }

  em::parameters random_start(std::uint64_t seed) const {
    homotopy::random_source random(seed);
    em::parameters start(row_at(shape_.rank, 0));
    // Starts far from uniform reach more of the local maxima.
    for (double& value : start) value = std::pow(random.uniform(0.01, 1), 1 + seed % 4);
    em::normalise_rows(start, sizes_);
    return start;
  }

  em::fit fit(std::span<const double> counts, em::parameters start, std::size_t iterations) const {
    const em::problem task{[&](const em::parameters& now) { return update(counts, now); },
                           [&](em::parameters& values) { em::normalise_rows(values, sizes_); }};
    return em::iterate(task, std::move(start),
                       {.iterations = iterations, .tolerance = iterations > 1000 ? 1e-16 : 1e-10});
  }

  /// With the heaviest class first.
  mixture unpack(std::span<const double> counts, const em::parameters& values) const {
    std::vector<std::size_t> order(shape_.rank);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t k) { return values[k]; });
    mixture made;
    for (const std::size_t k : order) {
      const double* row = &values[row_at(k, 0)];
      made.weights.push_back(values[k]);
      made.rows.emplace_back(row, row + shape_.rows);
      made.columns.emplace_back(row + shape_.rows, row + shape_.rows + shape_.columns);
    }
    for (std::size_t at = 0; at < counts.size(); ++at) {
      made.p.push_back(probability(values, at / shape_.columns, at % shape_.columns));
    }
    made.log_likelihood = log_likelihood(counts, made.p);
    return made;
  }

 private:
  std::size_t row_at(std::size_t k, std::size_t i) const {
    return shape_.rank + k * (shape_.rows + shape_.columns) + i;
  }
  double part(const em::parameters& values, std::size_t k, std::size_t i, std::size_t j) const {
    return values[k] * values[row_at(k, i)] * values[row_at(k, shape_.rows + j)];
  }
  double probability(const em::parameters& values, std::size_t i, std::size_t j) const {
    double total = 0;
    for (std::size_t k = 0; k < shape_.rank; ++k) total += part(values, k, i, j);
    return total;
  }

  em::step update(std::span<const double> counts, const em::parameters& now) const {
    em::step made{0, em::parameters(now.size(), 1e-100)};  // The floor keeps clear of subnormals.
    for (std::size_t i = 0; i < shape_.rows; ++i) {
      for (std::size_t j = 0; j < shape_.columns; ++j) {
        const double count = counts[i * shape_.columns + j], p = probability(now, i, j);
        if (count == 0) continue;
        made.objective += count * std::log(p);
        for (std::size_t k = 0; k < shape_.rank; ++k) {
          const double expected = count / p * part(now, k, i, j);
          for (const auto at : {k, row_at(k, i), row_at(k, shape_.rows + j)})
            made.next[at] += expected;
        }
      }
    }
    em::normalise_rows(made.next, sizes_);
    return made;
  }

  table_shape shape_;
  std::vector<std::size_t> sizes_;
};

}  // namespace

mixture best_mixture(const table_shape& shape, std::span<const double> counts, std::size_t starts,
                     std::uint64_t seed, std::span<const double> target) {
  const latent_classes classes(shape);
  std::vector<em::fit> fits(starts);
  parallel_for(starts, [&](std::size_t index) {
    em::parameters start = classes.random_start(seed * starts + index);
    if (!target.empty() && index % 3 == 0) start = classes.fit(target, std::move(start), 300).best;
    fits[index] = classes.fit(counts, std::move(start), 300);
  });
  const auto best = std::ranges::max_element(
      fits, {}, [](const em::fit& each) { return each.objectives.back(); });
  return classes.unpack(counts, classes.fit(counts, best->best, 20'000).best);
}

// Each column's distribution over the rows lies on one line through their mean. The two classes
// may be any points of that line that are distributions, and have all the columns between them.
std::vector<std::vector<double>> weight_ranges(const table_shape& shape,
                                               std::span<const double> p) {
  std::vector<double> mean(shape.rows), totals(shape.columns), direction;
  for (std::size_t at = 0; at < p.size(); ++at) {
    mean[at / shape.columns] += p[at];
    totals[at % shape.columns] += p[at];
  }
  const auto dot = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  std::vector<std::vector<double>> offsets;
  for (std::size_t j = 0; j < shape.columns; ++j) {
    if (totals[j] == 0) continue;
    std::vector<double>& offset = offsets.emplace_back(shape.rows);
    for (std::size_t i = 0; i < shape.rows; ++i)
      offset[i] = p[i * shape.columns + j] / totals[j] - mean[i];
    if (dot(offset, offset) >= dot(direction, direction)) direction = offset;
  }
  const double square = dot(direction, direction);
  if (square < 1e-18) return {{0, 1}, {0, 1}};
  interval columns{0, 0}, simplex{-HUGE_VAL, HUGE_VAL};
  for (const auto& offset : offsets) {
    const double place = dot(offset, direction) / square;
    columns = {std::min(columns.low, place), std::max(columns.high, place)};
  }
  for (std::size_t i = 0; i < shape.rows; ++i) {
    if (direction[i] > 0) simplex.low = std::max(simplex.low, -mean[i] / direction[i]);
    if (direction[i] < 0) simplex.high = std::min(simplex.high, -mean[i] / direction[i]);
  }
  const double least = columns.low / (columns.low - simplex.high);
  const double most = simplex.low / (simplex.low - columns.high);
  std::vector<std::vector<double>> ranges{{least, most}, {1 - most, 1 - least}};
  if (most < 1 - least) std::swap(ranges[0], ranges[1]);
  return ranges;
}

}  // namespace dnadice::counts::critical
