#pragma once

#include <string>
#include <string_view>

#include "dnadice/hmm/definition.hpp"

namespace dnadice::hmm {

/// Reads a DNA motif from a JASPAR or MEME file, with a quarter of a count added to each letter.
/// `name` is the identifier or the name of one motif, and may be empty if the file has no other.
motif read_motif(const std::string& path, std::string_view name);

}  // namespace dnadice::hmm
