// Every family of models that `counts::open_model` knows. A new one is a line in one of the two
// lists.

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "dnadice/counts/closed_form/closed_form.hpp"
#include "dnadice/counts/critical/families.hpp"
#include "dnadice/counts/linear/linear_model.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/counts/polynomial_model.hpp"
#include "dnadice/counts/toric/toric_model.hpp"
#include "dnadice/dice/mixture.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::counts {
namespace {

struct named_family {
  std::string_view example;  ///< Up to its first colon, this is the family's name.
  model (*open)(std::string_view whole_name);
};

struct file_family {
  std::string_view kind;
  model (*open)(const model_value& file);
};

model open_linear(const model_value& file, const polynomial_model& read) {
  try {
    return as_model(make_linear_model(read));
  } catch (const error& failure) {
    file.fail(failure.what());
  }
}

model open_polynomial(const model_value& file) {
  const polynomial_model read = read_polynomial_model(file);
  if (!read.linear()) return critical::polynomial_family(read);
  model made = open_linear(file, read);
  made.ranges = read.ranges();
  return made;
}

const std::vector<named_family> named_families{
    // Closed forms.
    {"independence:4x4", independence_model},
    {"markov:2", markov_model},
    {"coin-tree", coin_tree_model},

    // Solved by homotopy.
    {"rank:4x4:2", critical::rank_family},
    {"cegm:2:9", critical::cegm_family},
    {"concentration:4:5", critical::generic_gaussian},
    {"covariance:4:5", critical::generic_gaussian},
    {"brownian:tree.nwk", critical::brownian_family},
    {"jukes-cantor", critical::jukes_cantor},
    {"two-coins", critical::two_coins},
};

const std::vector<file_family> file_families{
    {"dice", dice::count_model},
    {"toric", [](const model_value& file) { return as_model(read_toric_model(file)); }},
    {"horn", horn_model},
    {"polynomial", open_polynomial},
    {"gaussian", critical::gaussian_file},
};

std::string_view family_of(std::string_view name) { return name.substr(0, name.find(':')); }

const named_family* find_family(std::string_view name) {
  const auto found =
      std::ranges::find(named_families, family_of(name),
                        [](const named_family& each) { return family_of(each.example); });
  return found == named_families.end() ? nullptr : &*found;
}

bool is_newick(const std::filesystem::path& path) {
  return path.extension() == ".nwk" || path.extension() == ".newick" || path.extension() == ".tree";
}

}  // namespace

std::vector<std::string> file_kinds() {
  std::vector<std::string> kinds;
  kinds.reserve(file_families.size());
  for (const file_family& family : file_families) kinds.emplace_back(family.kind);
  return kinds;
}

model open_model(const model_value& file) {
  const std::string kind = file["kind"].text();
  for (const file_family& family : file_families) {
    if (family.kind == kind) return family.open(file);
  }
  file["kind"].fail(fmt::format("{} is no model of counts; expected one of {}", toml_string(kind),
                                fmt::join(file_kinds(), ", ")));
}

std::optional<model_value> find_model_file(const std::string& path_or_name) {
  std::error_code ignored;
  if (is_newick(path_or_name)) return std::nullopt;
  if (std::filesystem::exists(path_or_name, ignored) &&
      !std::filesystem::is_directory(path_or_name, ignored)) {
    return model_value::open(path_or_name);
  }
  if (find_family(path_or_name)) return std::nullopt;
  try {
    return model_value::open(path_or_name);
  } catch (const error& failure) {
    std::string examples;
    for (const named_family& family : named_families)
      examples += fmt::format("{}{}", examples.empty() ? "" : ", ", family.example);
    throw error("{}, or one of a family, such as {}", failure.what(), examples);
  }
}

model open_model(const std::string& path_or_name) {
  const std::optional<model_value> file = find_model_file(path_or_name);
  if (file) return open_model(*file);
  const bool bare_tree = is_newick(path_or_name) && !find_family(path_or_name);
  const std::string name = bare_tree ? "brownian:" + path_or_name : path_or_name;
  return find_family(name)->open(name);
}

}  // namespace dnadice::counts
