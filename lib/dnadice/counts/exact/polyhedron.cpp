#include "dnadice/counts/exact/polyhedron.hpp"

#include <algorithm>
#include <set>

#include "dnadice/counts/exact/pivot.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {

rational_matrix coordinate_forms(std::size_t dimension) {
  rational_matrix forms(dimension, rational_vector(dimension + 1));
  for (std::size_t j = 0; j < dimension; ++j) forms[j][j] = 1;
  return forms;
}

// An exchange rewrites every coefficient, and each becomes a ratio of determinants.
double exchange_cost(const rational_matrix& forms) {
  double cost = 0;
  for (const rational_vector& form : forms) {
    for (const rational& entry : form) cost += 1 + (form.size() - 1) * entry.bits() / 64.0;
  }
  return cost;
}

polyhedron::polyhedron(const rational_matrix& forms, std::size_t dimension)
    : forms_(forms), tableau_(forms), coordinate_rows_(dimension, unconstrained) {
  for (rational_vector& form : coordinate_forms(dimension)) tableau_.push_back(std::move(form));
  const auto first_row = [&](const auto& fits) -> std::size_t {
    return std::find_if(tableau_.begin(), tableau_.begin() + forms.size(), fits) - tableau_.begin();
  };
  for (std::size_t column = 0; column < dimension; ++column) {
    const std::size_t row = first_row([&](const auto& form) { return !form[column].is_zero(); });
    if (row < forms.size()) exchange(row, column);
  }
  while (!empty_) {
    const std::size_t row = first_row([](const auto& form) { return form.back().sign() < 0; });
    if (row == forms.size()) break;
    const std::optional<std::size_t> column = rising_column(tableau_[row]);
    empty_ = !column;
    if (column) exchange(row, *column);
  }
}

polyhedron::optimum polyhedron::maximise(std::span<const rational> form) {
  const std::size_t dimension = coordinate_rows_.size();
  rational_vector objective(dimension + 1);
  for (std::size_t j = 0; j < dimension; ++j) {
    for (std::size_t k = 0; k < dimension && !form[j].is_zero(); ++k)
      objective[k] += form[j] * tableau_[forms_.size() + j][k];
  }
  std::optional<std::size_t> ray;
  for (std::size_t k = 0; k < dimension; ++k) {
    if (coordinate_rows_[k] == unconstrained && !objective[k].is_zero()) ray = k;
  }
  tableau_.push_back(std::move(objective));
  while (!ray) {
    const std::optional<std::size_t> column = rising_column(tableau_.back());
    if (!column) break;
    const std::vector<std::size_t> rows = blocking_rows(*column);
    if (rows.empty()) {
      ray = column;
    } else {
      exchange(rows.front(), *column);
    }
  }
  optimum best{vertex(), !ray};
  for (std::size_t j = 0; ray && j < dimension; ++j)
    best.point[j] += tableau_.back()[*ray].sign() * tableau_[forms_.size() + j][*ray];
  tableau_.pop_back();
  return best;
}

rational_vector polyhedron::inside() {
  rational_vector total = vertex();
  for (const rational_vector& form : forms_) {
    if (dot(form, total).sign() > 0) continue;
    const rational_vector point = maximise(form).point;
    for (std::size_t j = 0; j < total.size(); ++j) total[j] += point[j];
  }
  const rational count = total.back();
  for (rational& coordinate : total) coordinate /= count;
  return total;
}

std::optional<rational_matrix> polyhedron::vertices(std::size_t limit) const {
  std::set<rational_vector> found;
  std::set<std::set<std::size_t>> seen{{coordinate_rows_.begin(), coordinate_rows_.end()}};
  polyhedron walker = *this;
  // The exchanges that lead back to the start.
  std::vector<std::pair<std::size_t, std::size_t>> way_back;
  const auto step_to_unseen = [&] {
    const std::vector<std::size_t>& rows = walker.coordinate_rows_;
    for (std::size_t column = 0; column < rows.size(); ++column) {
      for (const std::size_t row : walker.blocking_rows(column)) {
        std::set<std::size_t> basis(rows.begin(), rows.end());
        basis.erase(rows[column]);
        basis.insert(row);
        if (!seen.insert(basis).second) continue;
        way_back.emplace_back(rows[column], column);
        walker.exchange(row, column);
        return true;
      }
    }
    return false;
  };
  while (seen.size() <= limit) {
    found.insert(walker.vertex());
    if (step_to_unseen()) continue;
    if (way_back.empty()) return rational_matrix(found.begin(), found.end());
    walker.exchange(way_back.back().first, way_back.back().second);
    way_back.pop_back();
  }
  return std::nullopt;
}

void polyhedron::exchange(std::size_t row, std::size_t column) {
  check_stop();
  pivot(tableau_, row, column);
  coordinate_rows_[column] = row;
}

std::optional<std::size_t> polyhedron::rising_column(std::span<const rational> objective) const {
  std::optional<std::size_t> best;
  for (std::size_t k = 0; k < coordinate_rows_.size(); ++k) {
    if (objective[k].sign() > 0 && (!best || coordinate_rows_[k] < coordinate_rows_[*best]))
      best = k;
  }
  return best;
}

std::vector<std::size_t> polyhedron::blocking_rows(std::size_t column) const {
  std::vector<std::size_t> rows;
  rational shortest;
  for (std::size_t row = 0; row < forms_.size(); ++row) {
    if (tableau_[row][column].sign() >= 0) continue;
    const rational distance = tableau_[row].back() / -tableau_[row][column];
    if (!rows.empty() && distance > shortest) continue;
    if (distance != shortest) rows.clear();
    shortest = distance;
    rows.push_back(row);
  }
  return rows;
}

rational_vector polyhedron::vertex() const {
  rational_vector point(coordinate_rows_.size() + 1, 1);
  for (std::size_t j = 0; j + 1 < point.size(); ++j) point[j] = tableau_[forms_.size() + j].back();
  return point;
}

}  // namespace dnadice::counts
