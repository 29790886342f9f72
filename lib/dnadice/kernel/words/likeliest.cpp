#include "dnadice/kernel/words/likeliest.hpp"

#include <algorithm>
#include <array>

namespace dnadice {

likeliest_sets::likeliest_sets(const word_trellis& graph, std::span<const std::uint16_t> set_of,
                               std::size_t sets)
    : graph_(&graph),
      set_of_(set_of),
      sets_(sets),
      stays_(graph.steps().token_count() * set_of.size()) {
  if (graph.format().extended()) return;  // Every word is looked into.
  const std::size_t states = set_of.size();
  for (token letter = graph.steps().words().first(1); letter < graph.steps().token_count();
       ++letter) {
    for (std::size_t j = 0; j < states; ++j)
      stays_[letter * states + j] = graph.matrix(letter)[j * graph.plan().stride + j];
  }
  graph.for_words([&](token word, token prefix, token last, std::size_t) {
    for (std::size_t j = 0; j < states; ++j)
      stays_[word * states + j] = stays_[prefix * states + j] * stays_[last * states + j];
  });
}

void likeliest_sets::find(const word_lanes& lanes, std::size_t lane, std::uint8_t* letters) const {
  constexpr double rounding = 1e-9;
  const bool scaled = graph_->math().kind == arithmetic::probability;
  const std::size_t states = set_of_.size();
  const std::size_t row = graph_->plan().lanes() * graph_->format().width();
  const token* const tokens = lanes.tokens(lane);
  const double* before = nullptr;
  const double* after = nullptr;
  double inverse = 0;
  std::size_t step = 0;
  std::size_t interval_end = 0;
  std::size_t leader = 0;
  for (const step_run part : graph_->steps().runs(lanes.block(lane))) {
    for (const std::size_t end = step + part.steps; step < end;
         ++step, letters += part.letters, before += row, after += row) {
      if (step == interval_end) {
        interval_end += lanes.run().interval;
        before = lanes.before(direction::forward, lane, step);
        after = lanes.after(direction::backward, lane, step);
        inverse = *lanes.inverse_total(lane, step);
      }
      // The last leader's least share, and the most that any other set could have.
      double own = 0;
      double others = 0;
      double best_other = 0;
      for (std::size_t j = 0; j < states; ++j) {
        const double stay = before[j] * stays_[tokens[step] * states + j] * after[j];
        const double other = set_of_[j] == leader ? 0 : stay;
        own += stay - other;
        others += other;
        best_other = std::max(best_other, other);
      }
      if (sets_ < states) best_other = others;
      if (scaled && (2 * own + others - best_other) * inverse > 1 + rounding) {
        std::fill_n(letters, slack, leader);
      } else {
        look_into(lanes, lane, step, part.letters, letters);
        leader = letters[part.letters - 1];
      }
    }
  }
}

void likeliest_sets::look_into(const word_lanes& lanes, std::size_t lane, std::size_t step,
                               std::size_t length, std::uint8_t* letters) const {
  std::array<double, word_plan::most_states> sums;
  std::array<double, word_plan::most_states> posteriors;
  for (std::size_t read = 1; read <= length; ++read) {
    lanes.split_word(
        lane, step, length, read,
        graph_->matrix(graph_->steps().words().part(lanes.tokens(lane)[step], length, 0, read)),
        posteriors.data());
    std::fill_n(sums.begin(), sets_, 0);
    for (std::size_t j = 0; j < set_of_.size(); ++j) sums[set_of_[j]] += posteriors[j];
    letters[read - 1] = std::max_element(sums.begin(), sums.begin() + sets_) - sums.begin();
  }
}

}  // namespace dnadice
