// A model of many states, as few enough groups to draw.
#pragma once

#include "dnadice/hmm/model.hpp"
#include "dnadice/output/report/drawing/chart.hpp"

namespace dnadice::output::report {

struct state_groups {
  std::string rule;  ///< As in "by label". Empty if each state is a group.
  std::vector<std::string> names = {};
  std::vector<std::string> labels = {};    ///< Of each group's first state.
  std::vector<std::size_t> group_of = {};  ///< Each state.
  std::vector<double> weights = {};        ///< Each state's share of the visits to its group.
};

/// The finest grouping that a diagram can show. A model in which none is to be found keeps its
/// states, if a heat map can show them.
state_groups group_states(const hmm::model& hmm);

/// The probability of a move from one group to another.
named_matrix moves_between(const state_groups& groups, const hmm::model& hmm);
/// The shares of the symbols, in each group that emits any.
named_matrix letters_of(const state_groups& groups, const hmm::model& hmm);

}  // namespace dnadice::output::report
