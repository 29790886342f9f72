#include "dnadice/homotopy/system.hpp"

#include <algorithm>
#include <stdexcept>

namespace dnadice::homotopy {
namespace {

program compile_tracking(circuit& graph, const expressions& x, const expressions& q,
                         std::vector<expressions> stages) {
  std::vector<expressions> inputs{x, q};
  taylor_expansion expansion(graph);
  const auto give_series = [&](const expressions& variables, int order, bool are_unknowns) {
    const std::size_t first = inputs.size();
    for (int k = 0; k < order; ++k) inputs.push_back(graph.inputs(variables.size()));
    for (std::size_t i = 0; i < variables.size(); ++i) {
      expressions coefficients;
      for (int k = 0; k < order; ++k) coefficients.push_back(inputs[first + k][i]);
      expansion.set(variables[i], coefficients, are_unknowns);
    }
  };
  give_series(q, 2, false);
  give_series(x, taylor_order, true);
  for (int order = 1; order <= taylor_order; ++order) {
    expressions known;
    for (const auto& equation : stages[0]) known.push_back(-expansion.known_part(equation, order));
    stages.push_back(std::move(known));
  }
  return compile(graph, inputs, stages);
}

}  // namespace

compiled_family::compiled_family(family definition) : family(std::move(definition)) {
  circuit graph;
  const expressions x = graph.inputs(unknowns), q = graph.inputs(parameters);
  const auto build = [&](const formula& part) { return part ? part(graph, x, q) : expressions{}; };
  const expressions values = build(equations), slopes = jacobian(values, x);
  if (values.size() != unknowns) throw std::logic_error("a family must be square");

  expressions linear(x.end() - static_cast<std::ptrdiff_t>(multipliers), x.end());
  linear.insert(linear.end(), q.begin(), q.end());
  tracking = compile_tracking(graph, x, q, {values, slopes});
  checking = compile(graph, {x, q}, {values, slopes, build(observed)});
  curvature = compile(graph, {x, q}, {build(hessian)});
  joint = compile(graph, {x, q}, {values, jacobian(values, linear)});
  is_real = std::ranges::all_of(checking.constants,
                                [](const auto& constant) { return constant.second.imag() == 0; });
}

}  // namespace dnadice::homotopy
