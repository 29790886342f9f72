#include "dnadice/hmm/decoding/schedules/context_reader.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace dnadice::hmm {

/// Lists the letters that are not plain.
class context_reader::finder {
 public:
  explicit finder(context_reader& reader) : reader_(reader), source_(*reader.source_) {}

  void add_chain(const contig& chain) {
    chain_ = chain;
    from_ = to_ = chain.first;
    const std::uint64_t end = chain.first + chain.length;
    const std::size_t behind = reader_.looks_ahead_ ? 0 : reader_.order_;
    const std::size_t ahead = reader_.order_ - behind;
    const auto take_around = [&](std::uint64_t index) {
      take(index - std::min(ahead, index - chain.first), std::min(end, index + behind + 1));
    };
    take(chain.first, std::min(end, chain.first + behind));
    for (const ambiguous_letter letter : ambiguous_in(source_, chain.first, chain.length))
      take_around(letter.index);
    for (std::uint64_t index = chain.first; index < end && !reader_.is_dna_; ++index) {
      if (source_.symbols[index] >= reader_.size_) take_around(index);
    }
    take(end - std::min(ahead, chain.length), end);
    flush();
  }

 private:
  void take(std::uint64_t from, std::uint64_t to) {
    if (from > to_) {
      flush();
      from_ = from;
    }
    to_ = to;
  }

  void flush() {
    if (from_ == to_) return;
    const std::size_t order = reader_.order_;
    // The digit of the letter at `index` is at index + order - from_.
    digits_.assign(to_ - from_ + 2 * order, reader_.radix_ - 1);
    const std::uint64_t first = from_ - std::min(order, from_ - chain_.first);
    const std::uint64_t end = std::min(to_ + order, chain_.first + chain_.length);
    for (std::uint64_t index = first; index < end; ++index) {
      digits_[index + order - from_] =
          reader_.is_dna_ ? 1U << source_.bases[index]
                          : std::min<std::size_t>(source_.symbols[index], reader_.size_);
    }
    for (const ambiguous_letter letter : ambiguous_in(source_, first, end - first))
      digits_[letter.index + order - from_] = letter.bases;
    for (std::size_t at = order; at < digits_.size() - order; ++at) {
      std::uint64_t key = 0;
      for (std::size_t back = order + 1; back-- > 0;)
        key = key * reader_.radix_ + digits_[reader_.looks_ahead_ ? at + back : at - back];
      const auto [known, is_new] = numbers_.try_emplace(key, reader_.symbol_count());
      if (is_new) reader_.odd_keys_.push_back(key);
      reader_.odd_letters_.push_back(from_ + at - order);
      reader_.odd_symbols_.push_back(known->second);
    }
  }

  context_reader& reader_;
  const genome& source_;
  contig chain_;
  std::uint64_t from_ = 0;  ///< The letters that wait to be listed.
  std::uint64_t to_ = 0;
  std::vector<std::uint32_t> digits_;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
};

context_reader::context_reader(const layout& job, std::size_t order, bool looks_ahead)
    : source_(job.source),
      order_(order),
      looks_ahead_(looks_ahead),
      is_dna_(source_->alphabet.is_dna()),
      size_(source_->alphabet.size()),
      radix_(is_dna_ ? any_base + 1 : size_ + 1) {
  for (std::size_t k = 0; k <= order; ++k) plain_count_ *= size_;
  finder odd(*this);
  for (const contig& chain : job.chains) odd.add_chain(chain);
}

/// A plain symbol is the bits as they lie in the genome.
void context_reader::read_bases(std::uint64_t first, std::span<std::uint32_t> symbols) const {
  constexpr std::size_t window = 16;
  const std::size_t behind = looks_ahead_ ? 0 : order_;
  const std::uint32_t mask = plain_count_ - 1;
  std::size_t t = behind - std::min(behind, first);
  for (; t + window <= symbols.size(); t += window) {
    const std::uint64_t bits = source_->bases.window(first + t - behind);
#pragma GCC unroll 16
    for (std::size_t k = 0; k < window; ++k) symbols[t + k] = bits >> (2 * k) & mask;
  }
  for (; t < symbols.size(); ++t) symbols[t] = source_->bases.window(first + t - behind) & mask;
}

/// A plain symbol is the place in a table.
void context_reader::read_codes(std::uint64_t first, std::span<std::uint32_t> symbols) const {
  const std::vector<std::uint32_t>& codes = source_->symbols;
  std::copy_n(&codes[first], symbols.size(), symbols.begin());
  for (std::uint32_t back = 1, scale = size_; back <= order_; ++back, scale *= size_) {
    for (std::size_t t = 0; t < symbols.size(); ++t) {
      const std::uint64_t index = looks_ahead_ ? first + t + back : first + t - back;
      if (index < codes.size()) symbols[t] += codes[index] * scale;
    }
  }
}

void context_reader::read(std::uint64_t first, std::span<std::uint32_t> symbols) const {
  is_dna_ ? read_bases(first, symbols) : read_codes(first, symbols);
  for (std::size_t k = std::ranges::lower_bound(odd_letters_, first) - odd_letters_.begin();
       k < odd_letters_.size() && odd_letters_[k] < first + symbols.size(); ++k)
    symbols[odd_letters_[k] - first] = odd_symbols_[k];
}

void context_reader::find(std::size_t symbol, fitting_emissions& fitting) const {
  const bool plain = symbol < plain_count_;
  if (is_dna_ && !plain)
    return fitting.find({static_cast<std::uint32_t>(odd_keys_[symbol - plain_count_])}, order_);
  std::array<std::uint32_t, highest_order + 1> digits{};
  const std::span<std::uint32_t> codes = std::span(digits).first(order_ + 1);
  std::uint64_t rest = plain ? symbol : odd_keys_[symbol - plain_count_];
  for (std::uint32_t& code : codes) {
    code = rest % (plain ? size_ : radix_);
    rest /= plain ? size_ : radix_;
  }
  if (is_dna_ && !looks_ahead_) std::ranges::reverse(codes);
  fitting.find(codes, size_);
}

}  // namespace dnadice::hmm
