// Gaussian models from files and names, and their data from tables.

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "dnadice/counts/critical/families.hpp"
#include "dnadice/counts/critical/gaussian.hpp"
#include "dnadice/counts/critical/grade.hpp"
#include "dnadice/homotopy/point_set.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"

namespace dnadice::counts::critical {
namespace {

/// Newick writes a space as an underscore.
std::string loosely(std::string name) {
  for (char& letter : name) {
    letter =
        letter == '_' ? ' ' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return name;
}

/// The very name, or else one that differs only in case and underscores.
std::optional<std::size_t> index_of(std::span<const std::string> names, const std::string& name) {
  auto at = std::ranges::find(names, name);
  if (at == names.end()) at = std::ranges::find(names, loosely(name), loosely);
  return at == names.end() ? std::nullopt : std::optional<std::size_t>(at - names.begin());
}

/// Where each of the model's variables is among the data's.
std::vector<std::size_t> places_of(const gaussian_model& model, std::span<const std::string> names,
                                   std::size_t available, const std::string& source) {
  std::vector<std::size_t> places(model.size());
  if (model.variables.empty() || names.empty()) {
    if (available != model.size()) {
      throw error("{}: expected a column for each of {} variables, but found {}", source,
                  model.size(), available);
    }
    std::iota(places.begin(), places.end(), 0);
    return places;
  }
  std::ranges::transform(model.variables, places.begin(), [&](const std::string& name) {
    const auto at = index_of(names, name);
    if (!at) {
      throw error(
          "{}: no row or column is called '{}', which the model names; the table has '{:.100}'",
          source, name, fmt::format("{}", fmt::join(names, "', '")));
    }
    if (std::ranges::count(names, names[*at]) > 1) {
      throw error("{}: more than one row or column is called '{}'", source, name);
    }
    return *at;
  });
  return places;
}

/// A list of n² numbers on the command line is a matrix too.
rational_matrix rows_of(const table& data, std::size_t size) {
  const bool is_flat =
      size > 1 && data.cells.size() == size * size && std::min(data.rows, data.columns) == 1;
  const std::size_t width = is_flat ? size : data.columns;
  rational_matrix rows(data.cells.size() / width);
  for (std::size_t at = 0; at < data.cells.size(); ++at) rows[at / width].push_back(data.cells[at]);
  return rows;
}

/// Says which entries of a square matrix differ from their mirror images by more than rounding.
std::optional<std::string> asymmetry_of(const rational_matrix& rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double scale = std::sqrt(std::abs((rows[i][i] * rows[j][j]).to_double()));
      if (std::abs((rows[i][j] - rows[j][i]).to_double()) <= 1e-9 * scale) continue;
      return fmt::format(
          "the covariance matrix is not symmetric: row {0}, column {1} is {2}, but row {1}, "
          "column {0} is {3}",
          j + 1, i + 1, rows[j][i].to_double(), rows[i][j].to_double());
    }
  }
  return std::nullopt;
}

/// Whether a reading of the data has the model's variables.
bool has_variables(const table& data, const gaussian_model& model) {
  const auto are_among = [&](std::span<const std::string> names) {
    return std::ranges::all_of(model.variables,
                               [&](const auto& name) { return index_of(names, name).has_value(); });
  };
  if (model.variables.empty() || (data.column_names.empty() && data.row_names.empty()))
    return rows_of(data, model.size()).front().size() == model.size();
  return !data.has_numeric_names && (are_among(data.column_names) || are_among(data.row_names));
}

/// A table whose rows and columns have the same names is a matrix, in the order of its columns.
void order_as_matrix(rational_matrix& rows, const table& data) {
  const rational_matrix given = rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = given[index_of(data.row_names, data.column_names[i]).value()];
  }
  if (const auto fault = asymmetry_of(rows)) throw error("{}: {}", data.source, *fault);
}

std::vector<rational_matrix> read_basis(const model_value& list) {
  std::vector<rational_matrix> basis;
  rational_matrix flat;
  for (const model_value& item : list.items()) {
    const rational_matrix& matrix = basis.emplace_back(read_matrix(item));
    if (matrix != transpose(matrix)) item.fail("expected a symmetric matrix");
    if (matrix.size() != basis.front().size()) item.fail("expected the size of the first matrix");
    if (matrix.size() > most_gaussian_variables || basis.size() > most_variables) {
      item.fail(fmt::format("at most {} matrices of {} rows are allowed", most_variables,
                            most_gaussian_variables));
    }
    flat.emplace_back();
    for (const auto& row : matrix) flat.back().insert(flat.back().end(), row.begin(), row.end());
    if (rank(flat) < flat.size()) item.fail("this matrix is a combination of those before it");
  }
  if (basis.empty()) list.fail("expected at least one matrix");
  return basis;
}

std::string one_of(const model_value& value, std::string_view first, std::string_view second) {
  std::string text = value.text();
  if (text != first && text != second) {
    value.fail(fmt::format(R"(expected "{}" or "{}")", first, second));
  }
  return text;
}

}  // namespace

moments moments_of(table data, const gaussian_model& model, std::optional<std::size_t> samples) {
  data = choose_reading(std::move(data),
                        [&](const table& each) { return has_variables(each, model); });
  const std::size_t size = model.size();
  rational_matrix rows = rows_of(data, size);
  const auto is_variable = [&](const auto& name) {
    return index_of(model.variables, name).has_value();
  };
  const bool is_named_matrix =
      data.row_names.size() > 1 &&
      std::ranges::is_permutation(data.row_names, data.column_names, {}, loosely, loosely);
  if (is_named_matrix) order_as_matrix(rows, data);
  const bool by_rows = !is_named_matrix && std::ranges::any_of(data.row_names, is_variable);
  const auto& names = by_rows ? data.row_names : data.column_names;
  if (by_rows) rows = transpose(rows);
  const auto places = places_of(model, names, rows.front().size(), data.source);
  const std::size_t root = index_of(names, model.root).value_or(names.size());
  const bool has_root = !model.root.empty() && root < names.size();
  const bool is_square = rows.size() > 1 && rows.size() == rows.front().size();
  const auto fault = is_square ? asymmetry_of(rows) : std::nullopt;
  const bool is_matrix = is_square && !fault;
  if (fault && samples != rows.size() && (data.row_names.empty() || data.column_names.empty())) {
    throw error(remedy{"samples", "set to the number of rows takes them as samples"}, "{}: {}",
                data.source, *fault);
  }
  if (!is_matrix && samples && *samples != rows.size()) {
    throw error("{}: this is no covariance matrix of {} samples, but {} samples", data.source,
                *samples, rows.size());
  }
  const bool is_centred = !is_matrix && !has_root && !model.has_zero_mean;

  const rational_matrix columns = transpose(rows);
  const auto moment = [&](std::size_t i, std::size_t j) {
    if (is_matrix) return (rows[i][j] + rows[j][i]) / 2;
    const rational offset = is_centred ? sum(columns[i]) * sum(columns[j]) / rows.size() : 0;
    return (dot(columns[i], columns[j]) - offset) / rows.size();
  };
  moments made{rational_matrix(size, rational_vector(size)),
               is_matrix ? samples.value_or(0) : rows.size()};
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      rational entry = moment(places[i], places[j]);
      if (has_root) entry += moment(root, root) - moment(places[i], root) - moment(root, places[j]);
      made.covariance[i][j] = made.covariance[j][i] = entry;
    }
  }
  return made;
}

model gaussian_file(const model_value& file) {
  gaussian_model made;
  if (const auto tree = file.find("tree")) {
    file.allow_only({"format", "kind", "tree", "mean", "nonnegative"});
    try {
      made = brownian_model(tree->text(), "the tree");
    } catch (const error& failure) {
      tree->fail(failure.what());
    }
  } else {
    file.allow_only(
        {"format", "kind", "linear", "basis", "parameters", "variables", "mean", "nonnegative"});
    made.is_concentration =
        one_of(file["linear"], "concentration", "covariance") == "concentration";
    made.basis = read_basis(file["basis"]);
    made.parameters = read_names(file, "parameters", made.basis.size(), "t", 1);
    if (file.find("variables")) made.variables = read_names(file, "variables", made.size(), "", 0);
  }
  if (const auto mean = file.find("mean"))
    made.has_zero_mean = one_of(*mean, "free", "zero") == "zero";
  if (const auto flag = file.find("nonnegative")) made.is_nonnegative = flag->flag();
  return gaussian_family(made);
}

// A space that holds a positive definite matrix is congruent to one that holds the identity.
model generic_gaussian(std::string_view name) {
  const auto numbers = numbers_in(name);
  if (numbers.size() != 2 || numbers[0] > most_gaussian_variables || numbers[1] < 1 ||
      numbers[1] > std::min(numbers[0] * (numbers[0] + 1) / 2, most_variables)) {
    throw usage_error(
        "'{}' is no Gaussian model; expected {}:N:D, with N up to {} and D from 1 to N(N+1)/2, at "
        "most {}",
        name, name.substr(0, name.find(':')), most_gaussian_variables, most_variables);
  }
  const std::size_t size = numbers[0];
  gaussian_model made{.is_concentration = name.starts_with("concentration"),
                      .parameters = numbered("t", 1, numbers[1])};
  homotopy::random_source random(size);
  for (std::size_t a = 0; a < numbers[1]; ++a) {
    rational_matrix& matrix = made.basis.emplace_back(size, rational_vector(size));
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        const rational entry(std::llround(random.uniform(-1e4, 1e4)), 10'000);
        matrix[i][j] = matrix[j][i] = a == 0 ? rational(i == j ? 1 : 0) : entry;
      }
    }
  }
  return gaussian_family(made);
}

model brownian_family(std::string_view name) {
  const std::string rest(name.substr(std::min(name.size(), std::string_view("brownian:").size())));
  if (rest.empty()) throw usage_error("expected brownian:FILE.nwk, or 'brownian:(A,B,C);'");
  // A tree may begin with space or a comment, such as [&R].
  std::error_code ignored;
  const bool is_text = rest.find('(') != std::string::npos &&
                       !std::filesystem::exists(rest, ignored) &&
                       rest.find_first_of("([") == rest.find_first_not_of(" \t\r\n");
  return gaussian_family(is_text ? brownian_model(rest, "the tree")
                                 : brownian_model(read_text(rest), rest));
}

}  // namespace dnadice::counts::critical
