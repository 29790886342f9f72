#include "dnadice/kernel/words/word_table.hpp"

#include <algorithm>
#include <utility>

#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

constexpr std::size_t largest_table_bytes = std::size_t{1} << 30;

/// Calls `visit(symbol, i, j, place in a table)` for each edge of each one-letter token.
void for_letter_edges(const step_list& steps, const auto& visit) {
  const word_plan& plan = steps.plan();
  for (std::size_t symbol = 0; symbol < steps.symbol_count(); ++symbol) {
    const std::size_t matrix = (steps.words().first(1) + symbol) * plan.matrix_size();
    for (std::size_t i = 0; i < plan.states; ++i) {
      for (std::size_t j = 0; j < plan.states; ++j)
        visit(symbol, i, j, matrix + i * plan.stride + j);
    }
  }
}

/// The place of a dense automaton's row entry in a table whose rows are padded.
std::size_t padded(const word_plan& plan, std::size_t row, std::size_t column) {
  return row * plan.stride + column;
}

std::size_t padded_transition(const word_plan& plan, std::size_t index) {
  const std::size_t row = index / plan.states;
  return padded(plan, row / plan.states * plan.stride + row % plan.states, index % plan.states);
}

std::size_t padded_emission(const step_list& steps, std::size_t index) {
  const word_plan& plan = steps.plan();
  return padded(plan, steps.words().first(1) + index / plan.states, index % plan.states);
}

}  // namespace

word_table::word_table(const step_list& steps, dense_automaton weights, arithmetic math)
    : steps_(&steps),
      weights_(std::move(weights)),
      math_(math),
      kernels_(&kernels_for(math, steps.plan())) {
  const word_plan& plan = steps.plan();
  if (steps.token_count() * (plan.factored ? plan.stride : plan.matrix_size()) * sizeof(double) >
      largest_table_bytes) {
    throw error(
        "{} kinds of letter in context need a table of over {} MB; use a model of lower order, or "
        "replace the ambiguous letters",
        steps.symbol_count(), largest_table_bytes >> 20);
  }
  plan.factored ? factor() : multiply_out();
  transpose();
  if (plan.unrolled) return;
  for (side& table : sides_) find_sources(table);
}

void word_table::multiply_out() {
  const word_plan& plan = steps().plan();
  aligned_doubles& matrices = sides_[0].matrices;
  matrices.assign(steps().token_count() * plan.matrix_size(), math_.zero());
  for (std::size_t i = 0; i < plan.stride; ++i) matrices[padded(plan, i, i)] = math_.one();
  for_letter_edges(steps(), [&](std::size_t symbol, std::size_t i, std::size_t j, std::size_t at) {
    matrices[at] = weights_.edge(math_, symbol, i, j);
  });
  for_words([&](token word, token prefix, token last, std::size_t) {
    kernels_->add_product(matrix(prefix), plan.states, matrix(last), plan.stride,
                          &matrices[word * plan.matrix_size()]);
  });
}

void word_table::factor() {
  const word_plan& plan = steps().plan();
  sides_[0].matrices.assign(weights_.transition_count() * plan.matrix_size(), math_.zero());
  for (std::size_t index = 0; index < weights_.transitions.size(); ++index) {
    sides_[0].matrices[padded_transition(plan, index)] = weights_.transitions[index];
  }
  matrix_of_.resize(steps().words().first(1));
  matrix_of_.insert(matrix_of_.end(), weights_.transition_of.begin(), weights_.transition_of.end());
  emissions_.assign(steps().token_count() * plan.stride, math_.zero());
  for (std::size_t index = 0; index < weights_.emissions.size(); ++index) {
    emissions_[padded_emission(steps(), index)] = weights_.emissions[index];
  }
}

void word_table::transpose() {
  const std::size_t stride = steps().plan().stride;
  const aligned_doubles& from = sides_[0].matrices;
  aligned_doubles& to = sides_[1].matrices;
  to.resize(from.size());
  for (std::size_t matrix = 0; matrix < from.size(); matrix += stride * stride) {
    for (std::size_t i = 0; i < stride; ++i) {
      for (std::size_t j = 0; j < stride; ++j)
        to[matrix + j * stride + i] = from[matrix + i * stride + j];
    }
  }
}

void word_table::find_sources(side& table) const {
  const word_plan& plan = steps().plan();
  const auto used = [&](std::size_t row, std::size_t column) {
    for (std::size_t at = padded(plan, row, column); at < table.matrices.size();
         at += plan.matrix_size()) {
      const std::span<const double> tile(&table.matrices[at], plan.tile);
      if (std::ranges::any_of(tile, [&](double weight) { return weight != math_.zero(); }))
        return true;
    }
    return false;
  };
  for (std::size_t column = 0; column < plan.stride; column += plan.tile) {
    std::vector<std::uint32_t>& rows = table.sources.emplace_back();
    for (std::size_t row = 0; row < plan.states; ++row) {
      if (used(row, column)) rows.push_back(row);
    }
    if (rows.empty()) rows.push_back(0);
  }
}

step_matrices word_table::reading(direction way) const {
  const side& table = sides_[static_cast<int>(way)];
  const word_plan& plan = steps().plan();
  return {table.matrices.data(), table.sources.data(), plan.factored ? matrix_of_.data() : nullptr,
          emissions_.data(), plan.stride};
}

word_slots word_table::empty_slots() const {
  return {aligned_doubles(sides_[0].matrices.size()), aligned_doubles(emissions_.size())};
}

dense_automaton word_table::expected_counts(word_slots slots) const {
  const word_plan& plan = steps().plan();
  dense_automaton counts = weights_.zero_counts();
  if (math_.kind == arithmetic::log_probability) {
    std::ranges::transform(
        slots.matrices, sides_[0].matrices, slots.matrices.begin(),
        [&](double used, double edge) { return used > 0 ? std::log(used) - edge : math_.zero(); });
  }
  const auto uses = [&](std::size_t at) {
    return math_.to_probability(math_.times(slots.matrices[at], sides_[0].matrices[at]));
  };
  if (plan.factored) {
    for (std::size_t index = 0; index < counts.transitions.size(); ++index)
      counts.transitions[index] = uses(padded_transition(plan, index));
    for (std::size_t index = 0; index < counts.emissions.size(); ++index) {
      counts.emissions[index] = slots.posteriors[padded_emission(steps(), index)];
    }
    return counts;
  }
  // The chain rule for word = prefix ⊗ last. Longer words come first among the tokens.
  const vocabulary& words = steps().words();
  const auto slot = [&](token word) { return &slots.matrices[word * plan.matrix_size()]; };
  for (std::size_t letters = plan.word; letters > 1; --letters) {
    for (token word = words.first(letters); word < words.first(letters - 1); ++word) {
      const token prefix = words.part(word, letters, 0, letters - 1);
      const token last = words.part(word, letters, letters - 1, 1);
      kernels_->add_product(slot(word), plan.states, matrix(last, direction::backward), plan.stride,
                            slot(prefix));
      kernels_->add_product(matrix(prefix, direction::backward), plan.states, slot(word),
                            plan.stride, slot(last));
    }
  }
  for_letter_edges(steps(), [&](std::size_t symbol, std::size_t i, std::size_t j, std::size_t at) {
    const double count = uses(at);
    counts.transitions[counts.transition_at(counts.transition_of[symbol], i, j)] += count;
    counts.emissions[counts.emission_at(symbol, j)] += count;
  });
  return counts;
}

}  // namespace dnadice
