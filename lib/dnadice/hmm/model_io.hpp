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

// Pieces that other kinds of file share.

/// Names go into tab-separated results.
std::string read_name(const model_value& value);
void read_emissions(const model_value& emit, std::size_t state, model& hmm);
/// A list such as `freeze`; see `model::entries`.
std::vector<std::string> read_references(const model_value& list, const model& hmm,
                                         bool equal_sizes);
std::string toml_strings(const std::vector<std::string>& texts);
std::string emissions_to_toml(const model& hmm, std::size_t state);

}  // namespace dnadice::hmm
