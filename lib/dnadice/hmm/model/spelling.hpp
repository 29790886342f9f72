#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::hmm {

/// Words of an alphabet as a model file writes them: single characters run together, and longer
/// symbols are parted by spaces.
class spelling {
 public:
  explicit spelling(const alphabet& symbols);

  std::size_t size() const { return symbols_.size(); }
  bool by_character() const { return by_character_; }
  /// How many words have this length.
  std::size_t words(std::size_t length) const;

  struct word {
    std::size_t length;
    std::size_t number;  ///< Its first symbol is the highest digit.
  };
  /// Nothing if a symbol is foreign.
  std::optional<word> read(std::string_view text) const;
  std::string write(word letters) const;
  std::vector<std::string> split(std::string_view text) const;

 private:
  std::vector<std::string> symbols_;
  std::unordered_map<std::string, std::size_t> codes_;
  bool by_character_;
};

}  // namespace dnadice::hmm
