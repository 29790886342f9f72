#include "options/models.hpp"

#include "dnadice/support/error.hpp"

namespace dnadice::cli {

std::size_t chosen_label(const arguments& given, const hmm::model& model) {
  try {
    return model.label_index(given.text("label"));
  } catch (const error& failure) {
    throw usage_error("{}; name one with --label", failure.what());
  }
}

}  // namespace dnadice::cli
