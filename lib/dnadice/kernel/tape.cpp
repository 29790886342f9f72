#include "dnadice/kernel/tape.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "dnadice/kernel/chain_simd.hpp"

namespace dnadice {

vocabulary::vocabulary(const chain_plan& plan) : context_(plan.context) {
  first_[plan.word] = blank + 1;
  for (std::size_t letters = plan.word; letters > 0; --letters) {
    first_[letters - 1] = first_[letters] + (plan.classes << width(letters));
  }
}

/// Walks along the chains. Plain letters go into words; a letter near a chain's start or an
/// ambiguous letter is a step of its own.
class tape::builder {
 public:
  builder(tape& result, std::span<const constrained_span> constraints, bool mark_last)
      : result_(result),
        plan_(result.plan_),
        constraints_(constraints),
        ambiguous_(result.source_->ambiguous),
        mark_last_(mark_last) {
    for (std::size_t constraint = 0; constraint < plan_.classes; ++constraint) {
      for (std::uint64_t bits = 0; bits <= result.words_.mask(1); ++bits) {
        symbol plain{.constraint = static_cast<std::uint16_t>(constraint)};
        for (std::size_t k = 0; k <= plan_.context; ++k)
          plain.sets = plain.sets << 4 | 1U << (bits >> (2 * k) & 3U);
        result.symbols_.push_back(plain);
      }
    }
  }

  void add_chain(const contig& chain) {
    result_.blocks_.push_back(
        {result_.pieces_.size(), static_cast<std::uint32_t>(result_.first_blocks_.size()), 0});
    result_.first_blocks_.push_back(result_.blocks_.size() - 1);
    const std::uint64_t end = chain.first + chain.length;
    std::uint64_t plain_from = chain.first + std::max<std::size_t>(plan_.context, 1);
    std::uint32_t sets = ~0U;
    for (std::uint64_t at = chain.first; at < end;) {
      const auto [constraint, constraint_end] = constraint_at(at);
      const std::uint64_t plain_end =
          std::min({end - (mark_last_ ? 1 : 0), constraint_end, next_ambiguous(at)});
      if (at >= plain_from && at < plain_end) {
        add_plain(at, plain_end - at, constraint);
        for (at = plain_end - plan_.context; at < plain_end; ++at)
          sets = sets << 4 | 1U << result_.bases()[at];
        continue;
      }
      const bool ambiguous = next_ambiguous(at) == at;
      if (ambiguous) plain_from = at + plan_.context + 1;
      sets = sets << 4 | (ambiguous ? static_cast<unsigned>(ambiguous_.front().bases)
                                    : 1U << result_.bases()[at]);
      add_symbol(at, {sets & ((16U << (4 * plan_.context)) - 1), constraint, at == chain.first,
                      mark_last_ && at + 1 == end});
      ++at;
    }
  }

 private:
  /// The constraint at a letter, and where it stops.
  std::pair<std::uint16_t, std::uint64_t> constraint_at(std::uint64_t at) {
    while (!constraints_.empty() && constraints_[0].first + constraints_[0].length <= at)
      constraints_ = constraints_.subspan(1);
    if (constraints_.empty()) return {0, UINT64_MAX};
    const constrained_span& next = constraints_.front();
    if (at < next.first) return {0, next.first};
    return {next.constraint, next.first + next.length};
  }

  std::uint64_t next_ambiguous(std::uint64_t at) {
    while (!ambiguous_.empty() && ambiguous_.front().index < at) ambiguous_ = ambiguous_.subspan(1);
    return ambiguous_.empty() ? UINT64_MAX : ambiguous_.front().index;
  }

  void add_plain(std::uint64_t at, std::uint64_t length, std::uint16_t constraint) {
    const std::size_t tail = length % plan_.word;
    add_steps(at, length / plan_.word, plan_.word, result_.words_.word(plan_.word, constraint, 0),
              true);
    if (tail > 0)
      add_steps(at + length - tail, 1, tail, result_.words_.word(tail, constraint, 0), true);
  }

  void add_symbol(std::uint64_t at, const symbol& letter) {
    const auto key = std::bit_cast<std::uint64_t>(letter);
    auto& [recent_key, recent_token] = recent_[key * 0x9e3779b97f4a7c15U >> 56];
    if (recent_key != key) {
      const auto [entry, is_new] = known_.try_emplace(key, result_.token_count());
      if (is_new) result_.symbols_.push_back(letter);
      std::tie(recent_key, recent_token) = *entry;
    }
    add_steps(at, 1, 1, recent_token, false);
  }

  void add_steps(std::uint64_t at, std::uint64_t steps, std::uint8_t letters, token base,
                 bool plain) {
    std::vector<block>& blocks = result_.blocks_;
    while (steps > 0) {
      if (blocks.back().steps == plan_.block_steps)
        blocks.push_back({result_.pieces_.size(), blocks.back().chain, 0});
      const auto taken = static_cast<std::uint16_t>(
          std::min<std::uint64_t>(steps, plan_.block_steps - blocks.back().steps));
      result_.pieces_.emplace_back() = {at, base, taken, letters, plain};
      at += std::uint64_t{taken} * letters;
      blocks.back().steps += taken;
      steps -= taken;
    }
  }

  tape& result_;
  const chain_plan& plan_;
  std::span<const constrained_span> constraints_;
  std::span<const ambiguous_letter> ambiguous_;
  bool mark_last_;
  std::unordered_map<std::uint64_t, token> known_;
  std::array<std::pair<std::uint64_t, token>, 256> recent_{};  ///< Spares most look-ups there.
};

tape::tape(const genome& source, std::span<const contig> chains, const chain_plan& plan,
           std::span<const constrained_span> constraints, bool mark_last)
    : source_(&source), chains_(chains), plan_(plan), words_(plan) {
  std::uint64_t blocks = chains.size() + 1;
  for (const contig& chain : chains) blocks += chain.length / (plan.word * plan.block_steps);
  blocks_.reserve(blocks);
  const std::size_t ambiguous =
      chains.empty()
          ? 0
          : ambiguous_in(source, chains.front().first,
                         chains.back().first + chains.back().length - chains.front().first)
                .size();
  pieces_.reserve(blocks + (chains.size() + ambiguous) * (plan.context + 3));
  builder cutter(*this, constraints, mark_last);
  for (const contig& chain : chains) cutter.add_chain(chain);
  first_blocks_.push_back(blocks_.size());
  blocks_.push_back({pieces_.size(), 0, 0});
}

std::vector<std::size_t> tape::all_blocks() const {
  std::vector<std::size_t> blocks(block_count());
  std::iota(blocks.begin(), blocks.end(), 0);
  return blocks;
}

void tape::prefetch(std::size_t index) const {
  if (index >= block_count() || blocks_[index].steps < plan_.block_steps) return;
  for (std::uint64_t at = first_letter(index) / 4; at < pieces(index).back().end() / 4; at += 64)
    __builtin_prefetch(bases().data() + at, 0, 2);
}

void tape::read(std::size_t index, token* tokens) const {
  for (const piece& steps : pieces(index)) {
    if (!steps.plain) {
      *tokens = steps.base;
    } else if (steps.steps == 1) {
      *tokens =
          steps.base + (bases().window(steps.first - plan_.context) & words_.mask(steps.letters));
    } else {
      read_words(bases(), steps, plan_.context, tokens);
    }
    tokens += steps.steps;
  }
}

}  // namespace dnadice
