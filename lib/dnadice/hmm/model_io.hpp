#pragma once

#include <string>

#include "dnadice/hmm/model.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::hmm {

/// Reads a model file of kind "hmm".
model read_model(const model_value& file);
/// Reads a file, or a built-in model such as "durbin".
model load_model(const std::string& path_or_name);

/// The text of a model file, which reads back bit for bit.
std::string to_toml(const model& hmm);

}  // namespace dnadice::hmm
