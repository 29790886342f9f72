#include "dnadice/kernel/words/step_list.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "dnadice/kernel/words/word_kernels.hpp"

namespace dnadice {

vocabulary::vocabulary(const word_plan& plan) : context_(plan.context), bits_(plan.bits) {
  first_[plan.word] = blank + 1;
  for (std::size_t letters = plan.word; letters > 0; --letters) {
    first_[letters - 1] = first_[letters] + (plan.classes << width(letters));
  }
}

step_list::step_list(const std::uint8_t* letters, const word_plan& plan, std::size_t expected_runs,
                     std::uint64_t origin)
    : letters_(letters), origin_(origin), plan_(plan), words_(plan), token_count_(words_.first(0)) {
  runs_.reserve(expected_runs);
}

void step_list::add_words(std::uint64_t first, std::uint64_t length, std::size_t kind) {
  const std::size_t tail = length % plan_.word;
  add_steps(first, length / plan_.word, plan_.word, words_.word(plan_.word, kind, 0),
            step_run::plain);
  if (tail > 0)
    add_steps(first + length - tail, 1, tail, words_.word(tail, kind, 0), step_run::plain);
}

void step_list::add_symbol(std::uint64_t index, std::size_t symbol) {
  const token own = words_.first(1) + symbol;
  token_count_ = std::max<std::size_t>(token_count_, own + 1);
  add_steps(index, 1, 1, own, step_run::lone);
}

void step_list::add_symbols(std::uint64_t first, std::span<const std::uint32_t> symbols) {
  const std::size_t place = listed_.size();
  if (place + symbols.size() > std::numeric_limits<token>::max()) {
    for (const std::uint32_t symbol : symbols) add_symbol(first++, symbol);
    return;
  }
  listed_.reserve(runs_.capacity());  // They come in place of the runs that were expected.
  listed_.insert(listed_.end(), symbols.begin(), symbols.end());
  const token first_symbol = words_.first(1);
  token largest = 0;
  for (token& own : std::span(listed_).subspan(place)) {
    own += first_symbol;
    largest = std::max(largest, own);
  }
  token_count_ = std::max<std::size_t>(token_count_, largest + 1);
  add_steps(first, symbols.size(), 1, place, step_run::listed);
}

void step_list::add_steps(std::uint64_t first, std::uint64_t steps, std::uint8_t letters,
                          token base, step_run::kind tokens) {
  while (steps > 0) {
    if (first_block(chain_count() - 1) == block_count() ||
        blocks_.back().steps == plan_.block_steps) {
      add_block(first, 0);
      first_runs_.push_back(runs_.size());
    }
    block& last = blocks_.back();
    const auto taken =
        static_cast<std::uint16_t>(std::min<std::uint64_t>(steps, plan_.block_steps - last.steps));
    runs_.emplace_back() = {first, base, taken, letters, tokens};
    if (tokens == step_run::listed) base += taken;
    ++first_runs_.back();
    first += std::uint64_t{taken} * letters;
    last.steps += taken;
    last.letters += taken * letters;
    steps -= taken;
  }
}

void step_list::prefetch(std::size_t index) const {
  if (index >= block_count() || blocks_[index].steps < plan_.block_steps) return;
  const std::uint8_t* first = letters_ + (blocks_[index].first - origin_) * plan_.bits / 8;
  for (std::size_t at = 0; at < blocks_[index].letters * plan_.bits / 8; at += 64)
    __builtin_prefetch(first + at, 0, 2);
}

void step_list::read(std::size_t index, token* tokens) const {
  for (step_run steps : runs(index)) {
    steps.first -= origin_;
    if (steps.tokens == step_run::lone) {
      *tokens = steps.base;
    } else if (steps.tokens == step_run::listed) {
      std::copy_n(&listed_[steps.base], steps.steps, tokens);
    } else if (steps.steps == 1) {
      const std::uint64_t bit = (steps.first - plan_.context) * plan_.bits;
      std::uint64_t window = 0;
      std::memcpy(&window, letters_ + bit / 8, sizeof window);
      *tokens = steps.base + (window >> bit % 8 & words_.mask(steps.letters));
    } else {
      read_words(letters_, steps, plan_, tokens);
    }
    tokens += steps.steps;
  }
}

}  // namespace dnadice
