#include "dnadice/kernel/words/marginals.hpp"

#include <algorithm>
#include <numeric>

namespace dnadice {

marked_table::marked_table(const word_trellis& graph,
                           const std::function<bool(std::size_t, std::size_t)>& marked)
    : graph_(&graph) {
  const word_plan& plan = graph.plan();
  const step_list& steps = graph.steps();
  const row_format& format = graph.format();
  const std::size_t size = plan.factored ? format.width() : format.matrix_size();
  weights_ = format.zero_rows(steps.token_count() * size / format.width());
  for (token letter = steps.words().first(1); letter < steps.token_count(); ++letter) {
    for (std::size_t state = 0; state < plan.states; ++state) {
      if (!marked(steps.words().symbol_of(letter), state)) continue;
      for (std::size_t at = letter * size + state; at < (letter + 1) * size; at += format.width()) {
        plan.factored ? format.put(&weights_[at], graph.math().one())
                      : format.copy(graph.matrix(0) + at, &weights_[at]);
      }
    }
  }
  graph.for_words([&](token word, token prefix, token last, std::size_t) {
    graph.kernels().add_product(matrix(prefix), plan.states, graph.matrix(last), plan.stride,
                                &weights_[word * size]);
    graph.kernels().add_product(graph.matrix(prefix), plan.states, matrix(last), plan.stride,
                                &weights_[word * size]);
  });
}

step_matrices marked_table::reading() const {
  step_matrices table = graph_->reading(direction::forward);
  (graph_->plan().factored ? table.emissions : table.matrices) = weights_.data();
  return table;
}

double block_marginals::marked_before(std::uint64_t index, std::size_t mark) const {
  const std::span<const step_run> runs = graph_->steps().runs(block());
  const step_run* part = runs.data();
  std::size_t step = 0;
  for (; part != &runs.back() && index >= part->end(); ++part) step += part->steps;
  const auto offset = static_cast<std::uint32_t>(index - part->first);
  step += offset / part->letters;
  const std::size_t inside = offset % part->letters;
  if (inside == 0) return marked_in_steps(step, mark);

  // Inside a word: its marked prefix from the left, and the rest of it from the right.
  const vocabulary& words = graph_->steps().words();
  double shares[word_plan::most_states];
  const double* prefix = marks_[mark].matrix(words.part(word(step), part->letters, 0, inside));
  lanes_->split_word(lane_, step, part->letters, inside, prefix, shares);
  return std::accumulate(shares, shares + graph_->plan().states, marked_in_steps(step, mark));
}

void block_marginals::add_states(std::span<const std::size_t> set_of, std::size_t sets,
                                 std::span<double> rows) const {
  const row_format format = graph_->format();
  const std::size_t states = graph_->plan().states;
  const std::size_t row_size = graph_->plan().lanes() * format.width();
  const std::size_t steps = graph_->steps()[block()].steps;
  for (std::size_t step = 0; step < steps;) {
    const double* forward = lanes_->after(direction::forward, lane_, step);
    const double* backward = lanes_->after(direction::backward, lane_, step);
    const double* inverse = lanes_->inverse_total(lane_, step);
    for (const std::size_t end = std::min(steps, step + lanes_->run().interval); step < end;
         ++step, forward += row_size, backward += row_size) {
      for (std::size_t j = 0; j < states; ++j) {
        if (set_of[j] >= sets) continue;
        rows[step * sets + set_of[j]] += format.product(forward + j, backward + j, inverse);
      }
    }
  }
}

void for_marginals(const word_trellis& graph, forward_backward::task& blocks,
                   std::span<const marked_table> marks,
                   const std::function<void(const block_marginals&)>& visit) {
  thread_local std::vector<double> sums;
  grow(sums, (marks.size() + 1) * block_marginals::sums_pitch);
  blocks.run([&](const word_lanes& lanes, const histories& rows) {
    for (std::size_t mark = 0; mark < marks.size(); ++mark) {
      graph.kernels().integrate(marks[mark].reading(), lanes.run(), rows,
                                &sums[mark * block_marginals::sums_pitch]);
    }
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      visit({graph, lanes, lane, marks, sums.data()});
  });
}

}  // namespace dnadice
