#pragma once

#include <string>
#include <utility>
#include <vector>

namespace dnadice::testing {

using named_letters = std::pair<std::string, std::string>;

/// The names and upper-case letters that SeqAn3 finds in a clean FASTA text.
std::vector<named_letters> read_with_seqan(const std::string& fasta);

}  // namespace dnadice::testing
