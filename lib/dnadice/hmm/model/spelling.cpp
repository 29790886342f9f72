#include "dnadice/hmm/model/spelling.hpp"

#include <iterator>
#include <sstream>

namespace dnadice::hmm {

spelling::spelling(const alphabet& symbols)
    : symbols_(symbols.symbols), by_character_(!symbols.has_words()) {
  for (const std::string& each : symbols_) codes_.emplace(each, codes_.size());
}

std::size_t spelling::words(std::size_t length) const {
  return length == 0 ? 1 : size() * words(length - 1);
}

std::optional<spelling::word> spelling::read(std::string_view text) const {
  word letters{0, 0};
  for (const std::string& symbol : split(text)) {
    const auto found = codes_.find(symbol);
    if (found == codes_.end()) return std::nullopt;
    letters = {letters.length + 1, letters.number * size() + found->second};
  }
  return letters;
}

std::string spelling::write(word letters) const {
  if (letters.length == 0) return {};
  return write({letters.length - 1, letters.number / size()}) +
         (letters.length > 1 && !by_character_ ? " " : "") + symbols_[letters.number % size()];
}

std::vector<std::string> spelling::split(std::string_view text) const {
  if (by_character_) return characters_of(text);
  std::istringstream stream{std::string(text)};
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace dnadice::hmm
