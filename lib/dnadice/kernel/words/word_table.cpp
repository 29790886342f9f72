#include "dnadice/kernel/words/word_table.hpp"

#include <algorithm>
#include <utility>

#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

constexpr std::size_t largest_table_bytes = std::size_t{1} << 30;

}  // namespace

std::size_t word_table::transition_place(std::size_t index) const {
  const std::size_t states = weights_.states;
  const std::size_t row = index / states;
  return row / states * format_.matrix_size() + row % states * format_.width() + index % states;
}

std::size_t word_table::emission_place(std::size_t index) const {
  return (steps().words().first(1) + index / weights_.states) * format_.width() +
         index % weights_.states;
}

/// Calls `visit(symbol, i, j, place in a table)` for each edge of each one-letter token.
void word_table::for_letter_edges(const auto& visit) const {
  for (std::size_t symbol = 0; symbol < steps().symbol_count(); ++symbol) {
    const std::size_t matrix = (steps().words().first(1) + symbol) * format_.matrix_size();
    for (std::size_t i = 0; i < weights_.states; ++i) {
      for (std::size_t j = 0; j < weights_.states; ++j)
        visit(symbol, i, j, matrix + i * format_.width() + j);
    }
  }
}

word_table::word_table(const step_list& steps, dense_automaton weights, arithmetic math)
    : steps_(&steps),
      weights_(std::move(weights)),
      format_{math, steps.plan().stride},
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
  matrices = format_.zero_rows(steps().token_count() * plan.stride);
  for (std::size_t i = 0; i < plan.stride; ++i)
    format_.put(&matrices[i * format_.width() + i], math().one());
  for_letter_edges([&](std::size_t symbol, std::size_t i, std::size_t j, std::size_t at) {
    format_.put(&matrices[at], weights_.edge(math(), symbol, i, j));
  });
  for_words([&](token word, token prefix, token last, std::size_t) {
    kernels_->add_product(matrix(prefix), plan.states, matrix(last), plan.stride,
                          &matrices[word * format_.matrix_size()]);
  });
}

void word_table::factor() {
  sides_[0].matrices = format_.zero_rows(weights_.transition_count() * format_.stride);
  for (std::size_t index = 0; index < weights_.transitions.size(); ++index)
    format_.put(&sides_[0].matrices[transition_place(index)], weights_.transitions[index]);
  matrix_of_.resize(steps().words().first(1));
  matrix_of_.insert(matrix_of_.end(), weights_.transition_of.begin(), weights_.transition_of.end());
  emissions_ = format_.zero_rows(steps().token_count());
  for (std::size_t index = 0; index < weights_.emissions.size(); ++index)
    format_.put(&emissions_[emission_place(index)], weights_.emissions[index]);
}

void word_table::transpose() {
  const row_format format = format_;
  const std::size_t width = format.width();
  const aligned_doubles& from = sides_[0].matrices;
  aligned_doubles& to = sides_[1].matrices;
  to.resize(from.size());
  for (std::size_t matrix = 0; matrix < from.size(); matrix += format.matrix_size()) {
    for (std::size_t i = 0; i < format.stride; ++i) {
      for (std::size_t j = 0; j < format.stride; ++j)
        format.copy(&from[matrix + i * width + j], &to[matrix + j * width + i]);
    }
  }
}

void word_table::find_sources(side& table) const {
  const word_plan& plan = steps().plan();
  const auto used = [&](std::size_t row, std::size_t column) {
    for (std::size_t at = row * format_.width() + column; at < table.matrices.size();
         at += format_.matrix_size()) {
      if (!format_.all_zero(&table.matrices[at], plan.tile)) return true;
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
  const aligned_doubles& edges = sides_[0].matrices;
  for (std::size_t row = 0; row < edges.size() && format_.extended(); row += format_.width()) {
    for (std::size_t at = row; at < row + plan.stride; ++at)
      format_.put_extended(&slots.matrices[at], slots.matrices[at], -edges[at + plan.stride]);
  }
  const auto uses = [&](std::size_t at) {
    constexpr double one[] = {1, 0};
    return format_.product(&slots.matrices[at], &edges[at], one);
  };
  if (plan.factored) {
    for (std::size_t index = 0; index < counts.transitions.size(); ++index)
      counts.transitions[index] = uses(transition_place(index));
    for (std::size_t index = 0; index < counts.emissions.size(); ++index) {
      counts.emissions[index] = slots.posteriors[emission_place(index)];
    }
    return counts;
  }
  // The chain rule for word = prefix ⊗ last. Longer words come first among the tokens.
  const vocabulary& words = steps().words();
  const auto slot = [&](token word) { return &slots.matrices[word * format_.matrix_size()]; };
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
  for_letter_edges([&](std::size_t symbol, std::size_t i, std::size_t j, std::size_t at) {
    const double count = uses(at);
    counts.transitions[counts.transition_at(counts.transition_of[symbol], i, j)] += count;
    counts.emissions[counts.emission_at(symbol, j)] += count;
  });
  return counts;
}

}  // namespace dnadice
