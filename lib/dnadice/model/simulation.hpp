#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/model/any_model.hpp"

namespace dnadice {

/// Of a record of the draw that has this number, from 1.
std::string simulated_name(std::uint64_t draw, std::uint64_t draws, std::string_view role);

/// Draws from a model into memory, and appends the true path to `path`.
genome simulate_genome(const any_model& model, std::optional<std::uint64_t> length,
                       std::uint64_t draws, random_numbers& random,
                       std::vector<hmm::segment>& path);

}  // namespace dnadice
