#include "dnadice/model/kinds.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dnadice/align/pair_hmm/pair_model.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/dice/mixture.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/output/fit_report.hpp"

namespace dnadice {
namespace {

std::vector<model_kind>& kinds() {
  static std::vector<model_kind> table{
      {"hmm", [](const model_value& file) { return as_any_model(hmm::read_model(file)); }},
      {"dice", [](const model_value& file) { return as_any_model(dice::read_mixture(file)); }},
      {"pair", [](const model_value& file) { return as_any_model(align::read_pair_model(file)); }},
  };
  return table;
}

const model_kind* kind_of(const model_value& file) {
  const auto found = std::ranges::find(kinds(), file["kind"].text(), &model_kind::name);
  return found == kinds().end() ? nullptr : &*found;
}

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (const model_kind& each : kinds()) names.push_back(each.name);
  return names;
}

void require_known_kind(const model_value& kind) {
  std::vector<std::string> names = kind_names();
  for (const std::string& name : counts::file_kinds()) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (std::ranges::count(names, kind.text()) > 0) return;
  kind.fail(fmt::format("{} is no kind of model; expected one of {}", toml_string(kind.text()),
                        fmt::join(names, ", ")));
}

}  // namespace

void add_kind(model_kind kind) { kinds().push_back(std::move(kind)); }

model_ptr open_model(const model_value& file) {
  if (const model_kind* kind = kind_of(file)) return kind->read(file);
  file["kind"].fail(fmt::format("{} is no model of sequence; expected one of {}",
                                toml_string(file["kind"].text()), fmt::join(kind_names(), ", ")));
}

model_ptr open_model(const std::string& path_or_name) {
  return open_model(model_value::open(path_or_name));
}

std::string describe_model(const std::string& path_or_name,
                           const counts::describe_options& settings, bool json) {
  const std::optional<model_value> file = counts::find_model_file(path_or_name);
  if (file) require_known_kind((*file)["kind"]);
  if (file && kind_of(*file) != nullptr)
    return open_model(*file)->describe(path_or_name, settings, json);
  const counts::model model = file ? counts::open_model(*file) : counts::open_model(path_or_name);
  return (json ? output::description_json : output::description_text)(model.describe(settings),
                                                                      path_or_name);
}

}  // namespace dnadice
