#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "dnadice/sequence/building/genome_builder.hpp"

namespace dnadice {

/// Turns text into the codes of an alphabet other than DNA. A single letter is also taken in the
/// other case, unless that is a symbol too.
class symbol_table {
 public:
  /// `letters` must outlive the table.
  explicit symbol_table(const alphabet& letters);

  bool begins_with_symbol(std::string_view text) const;
  /// Adds the symbols of `text`, up to the first foreign one, which it returns.
  std::optional<std::string_view> add_text(std::string_view text, genome_builder& to) const;
  /// Says why `foreign` cannot be part of the record `name`.
  std::string not_a_symbol(std::string_view foreign, std::string_view name) const;

 private:
  std::string_view take_symbol(std::string_view& text) const;
  std::optional<std::uint32_t> code_of(std::string_view symbol) const;

  const alphabet& letters_;
  bool words_;
  std::array<std::optional<std::uint32_t>, 256> by_byte_{};
  std::unordered_map<std::string_view, std::uint32_t> by_text_;  ///< The longer symbols.
};

}  // namespace dnadice
