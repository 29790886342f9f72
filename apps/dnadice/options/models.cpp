#include "options/models.hpp"

#include <algorithm>

#include "dnadice/support/error.hpp"

namespace dnadice::cli {

std::size_t chosen_label(const arguments& given, const hmm::model& model) {
  try {
    return model.label_index(given.text("label"));
  } catch (const error& failure) {
    throw usage_error("{}; name one with --label", failure.what());
  }
}

std::vector<std::size_t> chosen_labels(const arguments& given, const any_model& model) {
  std::vector<std::size_t> chosen;
  // A label may hold commas.
  const bool is_one =
      given.has("label") && std::ranges::count(model.labels(), given.text("label")) > 0;
  for (const std::string& name : is_one ? given.texts("label") : given.list("label")) {
    const std::size_t label = model.label_index(name);
    if (std::ranges::count(chosen, label) == 0) chosen.push_back(label);
  }
  return chosen;
}

}  // namespace dnadice::cli
