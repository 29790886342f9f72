#pragma once

#include <variant>

#include "dnadice/hmm/decoding/schedules/sparse_model.hpp"
#include "dnadice/hmm/decoding/schedules/word_model.hpp"

namespace dnadice::hmm {

/// A model's structure laid over a genome by the schedule that suits it. Both offer `weigh`,
/// `with_sums`, `add_uses` and `state_at`, and the kernel's jobs take the trellis of either.
using compiled_model = std::variant<word_model, sparse_model>;

inline compiled_model compile(const model& hmm, const layout& job) {
  if (word_model::suits(hmm, job)) return compiled_model(std::in_place_index<0>, hmm, job);
  return compiled_model(std::in_place_index<1>, hmm, job);
}

/// Calls `work` with a `word_model` or a `sparse_model`. An impossible letter is an `error`.
auto with_compiled(const model& hmm, const layout& job, const auto& work) {
  return job.naming_impossible_letters([&] { return std::visit(work, compile(hmm, job)); });
}

}  // namespace dnadice::hmm
