#include "dnadice/sequence/alphabet.hpp"

#include <algorithm>
#include <unordered_set>

#include "dnadice/support/error.hpp"

namespace dnadice {

bool alphabet::has_words() const {
  const auto is_word = [](const std::string& symbol) { return characters_of(symbol).size() > 1; };
  return std::ranges::any_of(symbols, is_word) || std::ranges::any_of(missing, is_word);
}

std::vector<std::string> characters_of(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : text) {
    if (characters.empty() || (byte & 0xC0) != 0x80) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

void check_alphabet(const alphabet& letters) {
  if (letters.symbols.empty() || letters.size() > most_symbols)
    throw error("an alphabet has 1 to {} symbols, not {}", most_symbols, letters.size());
  std::unordered_set<std::string_view> seen;
  for (const auto* list : {&letters.symbols, &letters.missing}) {
    for (const std::string& symbol : *list) {
      if (symbol.empty() || std::ranges::any_of(symbol, [](unsigned char c) { return c <= ' '; }))
        throw error("a symbol cannot be empty, or hold white space or a control character");
      if (symbol.starts_with('>'))
        throw error("the symbol '{}' would begin a FASTA header; spell it without '>'", symbol);
      if (!seen.insert(symbol).second) throw error("the alphabet has '{}' twice", symbol);
    }
  }
}

std::string spell(const alphabet& letters, std::span<const std::uint32_t> codes) {
  const bool words = letters.has_words();
  std::string text;
  for (const std::uint32_t code : codes) {
    if (words && !text.empty()) text += ' ';
    text += code == missing_symbol ? letters.missing.at(0) : letters.symbols.at(code);
  }
  return text;
}

}  // namespace dnadice
