#pragma once

#include <string>

#include "dnadice/hmm/model.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::hmm {

/// Reads a model file of kind "hmm".
model read_model(const model_value& file);
/// Reads a file, or a built-in model such as "durbin".
model load_model(const std::string& path_or_name);

/// The text of a model file, which reads back bit for bit. It has the oldest format that will do.
std::string to_toml(const model& hmm);

// Pieces that other kinds of file share.

/// A row for each context of exactly this order.
emission_definition read_emissions(const model_value& emit, std::size_t order);
std::string emissions_to_toml(const emission_definition& emission, const alphabet& symbols = {});
/// Builds the model, and reports a fault at its line. `states` is the key of their tables.
model checked_model(definition defined, const model_value& file, std::string_view states = "state");

}  // namespace dnadice::hmm
