#include "options/models.hpp"

#include "dnadice/hmm/viterbi.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::cli {

sequence_model::sequence_model(const model_value& file)
    : chain(file["kind"].text() == "dice" ? counts::read_mixture(file).as_hmm()
                                          : hmm::read_model(file)) {
  if (file["kind"].text() == "dice") dice = counts::read_mixture(file);
}

std::vector<double> sequence_model::log_likelihoods(const genome& source) const {
  return by_window() ? counts::log_likelihoods(*dice, source) : hmm::log_likelihoods(chain, source);
}

std::vector<double> sequence_model::viterbi_scores(const genome& source) const {
  return by_window() ? counts::viterbi_scores(*dice, source) : hmm::viterbi_scores(chain, source);
}

std::size_t chosen_label(const arguments& given, const hmm::model& model) {
  try {
    return model.label_index(given.text("label"));
  } catch (const error& failure) {
    throw usage_error("{}; name one with --label", failure.what());
  }
}

}  // namespace dnadice::cli
