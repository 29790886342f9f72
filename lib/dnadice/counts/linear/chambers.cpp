#include "dnadice/counts/linear/chambers.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <set>
#include <stdexcept>

#include "dnadice/counts/exact/polyhedron.hpp"
#include "dnadice/counts/exact/tableau.hpp"

namespace dnadice::counts {
namespace {

constexpr std::size_t chambers_per_batch = 2048;

/// A supersolvable arrangement, such as that of M(0,n). The hyperplanes of level k are graphs of
/// coordinate k over the earlier ones, and they meet only above hyperplanes of earlier levels. So a
/// bounded chamber is a choice, level by level, of two neighbours to lie between.
class tower {
 public:
  /// Takes only coefficients of 0 and ±1, for which all the arithmetic is exact in doubles.
  static std::optional<tower> recognise(const rational_matrix& forms) {
    constexpr std::size_t most_levels = 25;
    const std::size_t dimension = forms[0].size() - 1;
    if (dimension == 0 || dimension > most_levels) return std::nullopt;
    std::vector<std::set<rational_vector>> levels(dimension);
    tower result;
    result.rows_.resize(dimension);
    for (const rational_vector& form : forms) {
      const auto [level, graph] = as_graph(form);
      const auto small = [](const rational& entry) { return entry.bits() <= 1; };
      if (!std::ranges::all_of(graph, small)) return std::nullopt;
      if (level < dimension) levels[level].insert(graph);
      result.rows_[level % dimension].push_back(result.forms_.size());
      result.forms_.emplace_back(to_doubles(graph));
      result.scales_.push_back(form[level].to_double());
    }
    for (const std::set<rational_vector>& level : levels) {
      result.gaps_.push_back(level.size() - 1);
      for (const rational_vector& a : level) {
        for (rational_vector difference : level) {
          for (std::size_t j = 0; j < a.size(); ++j) difference[j] -= a[j];
          const auto [lower, graph] = as_graph(difference);
          if (lower < dimension && !levels[lower].contains(graph)) return std::nullopt;
        }
      }
    }
    return result;
  }

  double size() const {
    return std::accumulate(gaps_.begin(), gaps_.end(), 1.0, std::multiplies());
  }

  /// Chambers are numbered with one digit for each level, the last level's changing fastest.
  std::vector<double> points(std::uint64_t first, std::uint64_t last) const {
    const std::size_t dimension = gaps_.size();
    std::vector<double> result;
    std::vector<double> point(forms_.size() + dimension);
    std::vector<std::vector<double>> heights(dimension);
    std::vector<std::size_t> digits(dimension);
    result.reserve((last - first) * point.size());
    for (std::uint64_t rest = first, level = dimension; level-- > 0; rest /= gaps_[level])
      digits[level] = rest % gaps_[level];
    std::size_t changed = 0;
    for (std::uint64_t index = first; index < last; ++index) {
      for (std::size_t level = changed; level < dimension; ++level) {
        if (index == first || level > changed) heights[level] = heights_over(point, level);
        const double* neighbours = &heights[level][digits[level]];
        point[forms_.size() + level] = (neighbours[0] + neighbours[1]) / 2;
        for (const std::size_t row : rows_[level])
          point[row] = scales_[row] * value(row, point, level + 1);
      }
      result.insert(result.end(), point.begin(), point.end());
      for (changed = dimension - 1; ++digits[changed] == gaps_[changed] && changed > 0; --changed)
        digits[changed] = 0;
    }
    return result;
  }

 private:
  /// A form's last coordinate, and the form divided by its coefficient. A constant is above all.
  static std::pair<std::size_t, rational_vector> as_graph(rational_vector form) {
    std::size_t level = form.size() - 1;
    for (std::size_t j = 0; j + 1 < form.size(); ++j) level = form[j].is_zero() ? level : j;
    const rational lead = form[level].is_zero() ? 1 : form[level];
    for (rational& entry : form) entry /= lead;
    return {level, form};
  }

  double value(std::size_t row, const std::vector<double>& point, std::size_t coordinates) const {
    const std::vector<double>& form = forms_[row];
    return std::inner_product(form.begin(), form.begin() + coordinates,
                              point.begin() + forms_.size(), form.back());
  }

  std::vector<double> heights_over(const std::vector<double>& point, std::size_t level) const {
    std::vector<double> heights;
    for (const std::size_t row : rows_[level]) {
      if (forms_[row][level] != 0) heights.push_back(-value(row, point, level));
    }
    std::ranges::sort(heights);
    heights.erase(std::unique(heights.begin(), heights.end()), heights.end());
    return heights;
  }

  std::vector<std::vector<double>> forms_;
  std::vector<double> scales_;
  std::vector<std::vector<std::size_t>> rows_;
  std::vector<std::size_t> gaps_;
};

rational_matrix with_coordinates(rational_matrix forms) {
  for (rational_vector& form : coordinate_forms(forms[0].size() - 1))
    forms.push_back(std::move(form));
  return forms;
}

/// Any arrangement. With the hyperplane at infinity first in order, the bounded chambers answer to
/// the bases in which it alone is active (Gioan and Las Vergnas 2009). These are the leaves of
/// deletion and contraction, last hyperplane first, that meet no loop and no bridge.
class basis_search {
 public:
  explicit basis_search(const rational_matrix& forms)
      : tableau_(with_coordinates(forms)), hyperplanes_(forms.size()), undecided_(forms.size()) {
    const std::size_t dimension = forms[0].size() - 1;
    basis_.resize(dimension);
    for (std::size_t column = 0; column < dimension; ++column) {
      std::size_t row = 0;
      while (row < hyperplanes_ && tableau_.is_zero(row, column)) ++row;
      if (row == hyperplanes_) throw std::invalid_argument("the forms do not have full rank");
      exchange(row, column);
    }
  }

  /// The number of leaves below, were the undecided hyperplanes in general position.
  double most_chambers() const {
    double count = 1;
    for (std::size_t k = 1; k <= open_columns(); ++k) count = count * (undecided_ - k) / k;
    return count;
  }

  /// Calls `stop` on the way down, and goes no deeper where it returns true, as it must at a leaf.
  void descend(const std::function<bool(const basis_search&)>& stop) {
    while (!has_loop_or_bridge() && !stop(*this)) {
      const std::size_t last = undecided_ - 1;
      // First make `last` a coordinate, to contract it; then put another in its place, to delete
      // it.
      std::size_t column = std::ranges::find(basis_, last) - basis_.begin();
      if (column == basis_.size()) {
        column = open_column_of(last);
        if (column == basis_.size()) {
          --undecided_;  // It lies at infinity, and bounds nothing.
          continue;
        }
        exchange(last, column);
      }
      --undecided_;
      basis_search(*this).descend(stop);
      exchange(other_row_in(column, undecided_), column);
    }
  }

  std::size_t open_columns() const {
    return std::ranges::count_if(basis_, [&](std::size_t row) { return row < undecided_; });
  }
  bool at_leaf() const { return open_columns() == 0; }

  /// The leaves below, if at most one column is open: the gaps between the points on a line.
  std::size_t leaves_on_line() const {
    std::set<rational> points;
    for (std::size_t row = 0; row < undecided_; ++row) {
      const std::size_t column = open_column_of(row);
      if (column < basis_.size()) points.insert(tableau_.ratio(row, basis_.size(), column));
    }
    return at_leaf() ? 1 : points.size() - 1;
  }

  std::size_t entries() const { return tableau_.rows() * (basis_.size() + 1); }

  /// Leaves the basis's vertex along each of its edges in turn, in the direction that brings the
  /// first hyperplane crossing that edge nearer, and half way to the nearest in that direction.
  void append_point(std::vector<double>& points) const {
    std::vector<double> point = values_in(basis_.size());
    for (std::size_t row = 0; row < hyperplanes_; ++row) {
      const std::size_t column = std::ranges::find(basis_, row) - basis_.begin();
      if (column == basis_.size()) continue;
      const std::vector<double> edge = values_in(column);
      const std::size_t first = other_row_in(column, row);
      const double side = (edge[first] > 0) == (point[first] > 0) ? -1 : 1;
      double length = HUGE_VAL;
      for (std::size_t i = 0; i < hyperplanes_; ++i) {
        if (side * edge[i] * point[i] < 0)
          length = std::min(length, std::abs(point[i] / edge[i]) / 2);
      }
      for (std::size_t i = 0; i < point.size(); ++i) point[i] += side * length * edge[i];
    }
    points.insert(points.end(), point.begin(), point.end());
  }

 private:
  std::vector<double> values_in(std::size_t column) const {
    std::vector<double> values(tableau_.rows());
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = tableau_.value(row, column);
    return values;
  }

  void exchange(std::size_t row, std::size_t column) {
    tableau_.exchange(row, column);
    basis_[column] = row;
  }

  /// A column of `row` that is not 0 and not yet contracted; the constant's if there is none.
  std::size_t open_column_of(std::size_t row) const {
    std::size_t column = 0;
    while (column < basis_.size() &&
           (basis_[column] >= undecided_ || tableau_.is_zero(row, column)))
      ++column;
    return column;
  }

  /// The first row before `end` that crosses a column and is not its coordinate.
  std::size_t other_row_in(std::size_t column, std::size_t end) const {
    std::size_t row = 0;
    while (row < end && (row == basis_[column] || tableau_.is_zero(row, column))) ++row;
    return row;
  }

  bool has_loop_or_bridge() const {
    for (std::size_t row = 0; row < undecided_; ++row) {
      if (open_column_of(row) == basis_.size() && tableau_.is_zero(row, basis_.size())) return true;
    }
    for (std::size_t column = 0; column < basis_.size(); ++column) {
      if (basis_[column] < undecided_ && other_row_in(column, undecided_) == undecided_)
        return true;
    }
    return false;
  }

  integer_tableau tableau_;
  std::size_t hyperplanes_;
  std::size_t undecided_;           ///< The hyperplanes from here on are deleted or contracted.
  std::vector<std::size_t> basis_;  ///< The hyperplane that is each column's coordinate.
};

}  // namespace

void for_each_chamber_batch(const rational_matrix& forms,
                            const std::function<void(chamber_batch)>& visit) {
  if (const std::optional<tower> found = tower::recognise(forms)) {
    const auto levels = std::make_shared<const tower>(*found);
    const auto size = static_cast<std::uint64_t>(levels->size());
    for (std::uint64_t first = 0; first < size; first += chambers_per_batch)
      visit([=] { return levels->points(first, std::min(size, first + chambers_per_batch)); });
    return;
  }
  basis_search(forms).descend([&](const basis_search& branch) {
    if (branch.most_chambers() > chambers_per_batch) return false;
    visit([branch] {
      std::vector<double> points;
      basis_search(branch).descend([&](const basis_search& node) {
        if (node.at_leaf()) node.append_point(points);
        return node.at_leaf();
      });
      return points;
    });
    return true;
  });
}

chamber_count estimate_chambers(const rational_matrix& forms) {
  if (const std::optional<tower> found = tower::recognise(forms))
    return {found->size(), true, true};
  basis_search search(forms);
  const double bound = search.most_chambers();
  double leaves = 0;
  double budget = 2e7 * search.entries() / (exchange_cost(forms) + 1);
  search.descend([&](const basis_search& node) {
    budget -= node.entries();
    if (node.open_columns() > 1) return budget < 0;
    leaves += node.leaves_on_line();
    return true;
  });
  return {budget < 0 ? bound : leaves, budget >= 0, false};
}

}  // namespace dnadice::counts
