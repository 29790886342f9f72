#include "dnadice/align/scoring/comparable_pair.hpp"

namespace dnadice::align {
namespace {

/// Writes the codes, between margins, with `other` for all that is no base.
void write_codes(std::string_view letters, std::uint8_t other, std::uint8_t* __restrict out) {
  constexpr std::size_t block = 16;
  const auto write = [&](std::size_t first, std::size_t count) {
    for (std::size_t k = first; k < first + count; ++k) {
      const std::uint8_t code = code_of(letters[k]);
      out[k] = code == ambiguous ? other : code;
    }
  };
  // A last block that overlaps the others is quicker than single letters.
  write(0, letters.size() < block ? letters.size() : letters.size() / block * block);
  if (letters.size() > block) write(letters.size() - block, block);
  std::fill_n(out - comparable_pair::word, comparable_pair::word, other);
  std::fill_n(out + letters.size(), comparable_pair::word, other);
}

}  // namespace

void comparable_pair::assign(letter_pair pair) {
  target_start_ = pair.query.size() + 3 * word;
  codes_.resize(std::max(codes_.size(), target_start_ + pair.target.size() + word));
  write_codes(pair.query, ambiguous, codes_.data() + word);
  write_codes(pair.target, ambiguous + 1, codes_.data() + target_start_);
}

}  // namespace dnadice::align
