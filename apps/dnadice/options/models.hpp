#pragma once

#include "cli/command.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/model/any_model.hpp"

namespace dnadice::cli {

inline constexpr option model_option{"model,m", "MODEL",
                                     "a model file, or a built-in name such as durbin"};
inline const option adapt_option{"adapt", "",
                                 "first shift every state to suit this genome's GC share"};

/// The index of the label that --label names.
std::size_t chosen_label(const arguments& given, const hmm::model& model);

/// The distinct labels that --label lists, or none.
std::vector<std::size_t> chosen_labels(const arguments& given, const any_model& model);

}  // namespace dnadice::cli
