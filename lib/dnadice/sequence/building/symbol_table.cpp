#include "dnadice/sequence/building/symbol_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace dnadice {
namespace {

bool parts_symbols(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r') || byte == '\x1A';
}

}  // namespace

symbol_table::symbol_table(const alphabet& letters)
    : letters_(letters), words_(letters.has_words()) {
  check_alphabet(letters);
  const auto enter = [&](std::string_view symbol, std::uint32_t code) {
    if (symbol.size() == 1) {
      by_byte_[static_cast<unsigned char>(symbol.front())] = code;
    } else {
      by_text_[symbol] = code;
    }
  };
  for (std::uint32_t code = 0; code < letters.size(); ++code) enter(letters.symbols[code], code);
  for (const std::string& symbol : letters.missing) enter(symbol, missing_symbol);
  for (unsigned upper = 'A', lower = 'a'; upper <= 'Z'; ++upper, ++lower) {
    if (!by_byte_[upper]) by_byte_[upper] = by_byte_[lower];
    if (!by_byte_[lower]) by_byte_[lower] = by_byte_[upper];
  }
}

/// Empty at the end of the text.
std::string_view symbol_table::take_symbol(std::string_view& text) const {
  while (!text.empty() && parts_symbols(text.front())) text.remove_prefix(1);
  const auto continues = [&](char byte) {
    return words_ ? !parts_symbols(byte) : (byte & 0xC0) == 0x80;
  };
  std::size_t size = std::min<std::size_t>(1, text.size());
  while (size < text.size() && continues(text[size])) ++size;
  return std::exchange(text, text.substr(size)).substr(0, size);
}

std::optional<std::uint32_t> symbol_table::code_of(std::string_view symbol) const {
  if (symbol.size() == 1) return by_byte_[static_cast<unsigned char>(symbol.front())];
  const auto found = by_text_.find(symbol);
  return found == by_text_.end() ? std::nullopt : std::optional(found->second);
}

bool symbol_table::begins_with_symbol(std::string_view text) const {
  return code_of(take_symbol(text)).has_value();
}

std::optional<std::string_view> symbol_table::add_text(std::string_view text,
                                                       genome_builder& to) const {
  std::array<std::uint32_t, 256> codes;
  std::size_t count = 0;
  for (std::string_view symbol; !(symbol = take_symbol(text)).empty();) {
    const std::optional<std::uint32_t> code = code_of(symbol);
    if (!code) return symbol;
    codes[count++] = *code;
    if (count == codes.size()) to.add_symbols({codes.data(), std::exchange(count, 0)});
  }
  to.add_symbols({codes.data(), count});
  return std::nullopt;
}

std::string symbol_table::not_a_symbol(std::string_view foreign, std::string_view name) const {
  constexpr std::size_t most_shown = 24;
  const auto shown = std::span(letters_.symbols).first(std::min(most_shown, letters_.size()));
  return fmt::format("{:?} in record {} is not in the alphabet ({}{}){}", foreign.substr(0, 40),
                     name, fmt::join(shown, " "), shown.size() < letters_.size() ? " ..." : "",
                     words_ ? ", whose symbols are parted by white space" : "");
}

}  // namespace dnadice
