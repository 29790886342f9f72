#include "dnadice/homotopy/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace dnadice::homotopy {
namespace {

class compiler {
 public:
  explicit compiler(const circuit& graph) : graph_(graph) {}

  std::uint32_t allocate(wire value) { return places_[value] = made.register_count++; }

  /// The register that holds `value`, after emitting whatever computes it.
  std::uint32_t place(wire value, stage& current) {
    if (const auto at = places_.find(value); at != places_.end()) return at->second;
    const gate& of = graph_[value];
    stage& into = of.fixed ? made.setup : current;
    if (value < 0) return emit_sum(value, {{value, 1}}, into);
    if (of.does == gate::kind::sum) return emit_sum(value, of.terms, into);
    if (of.does == gate::kind::constant) {
      return made.constants.emplace_back(allocate(value), of.value).first;
    }
    const std::uint32_t inverted = place(of.terms.at(0).first, into);
    into.operands.push_back(inverted);
    return into.code.emplace_back(instruction{allocate(value), 0, 0}).target;
  }

  program made;

 private:
  std::uint32_t emit_sum(wire value, const std::vector<product>& terms, stage& into) {
    std::vector<std::uint32_t> added, subtracted;
    for (const auto& [left, right] : terms) {
      auto& side = left < 0 ? subtracted : added;
      side.push_back(place(std::abs(left), into));
      side.push_back(place(right, into));
    }
    into.operands.insert(into.operands.end(), added.begin(), added.end());
    into.operands.insert(into.operands.end(), subtracted.begin(), subtracted.end());
    const auto pairs = [](const auto& side) { return static_cast<std::uint32_t>(side.size() / 2); };
    return into.code.emplace_back(instruction{allocate(value), pairs(added), pairs(subtracted)})
        .target;
  }

  const circuit& graph_;
  std::map<wire, std::uint32_t> places_;
};

/// A double as an integer, or as an integer over a power of two.
std::string exact_text(double value) {
  int shift = 0;
  while (std::ldexp(value, shift) != std::floor(std::ldexp(value, shift))) ++shift;
  value = std::ldexp(value, shift);
  return shift == 0 ? fmt::format("{:.0f}", value)
                    : fmt::format("{:.0f}/{:.0f}", value, std::ldexp(1.0, shift));
}

void list_stage(const stage& part, const std::vector<std::string>& names, listing& into) {
  const std::uint32_t* operand = part.operands.data();
  for (const auto [target, added, subtracted] : part.code) {
    std::string line = names[target] + " =";
    if (added + subtracted == 0) line += " 1/" + names[*operand++];
    for (std::uint32_t term = 0; term < added + subtracted; ++term, operand += 2) {
      line += term >= added ? " - " : term > 0 ? " + " : " ";
      line += names[operand[0]];
      if (names[operand[1]] != "1") line += "*" + names[operand[1]];
    }
    into.assignments.push_back(std::move(line));
  }
}

}  // namespace

program compile(const circuit& graph, const std::vector<expressions>& inputs,
                const std::vector<expressions>& outputs) {
  compiler builder(graph);
  for (const auto& group : inputs) {
    for (const auto& input : group) builder.allocate(input.collapse());
  }
  for (const auto& group : outputs) {
    stage part;
    for (const auto& output : group) {
      const std::uint32_t at = builder.place(output.collapse(), part);
      part.outputs.push_back(at);
    }
    builder.made.stages.push_back(std::move(part));
  }
  return std::move(builder.made);
}

listing list(const program& code, std::vector<std::string> input_names) {
  auto names = std::move(input_names);
  while (names.size() < code.register_count) names.push_back(fmt::format("v{}", names.size()));
  listing made;
  for (const auto& [at, value] : code.constants) {
    if (value == 1.0) {
      names[at] = std::to_string(1);
    } else {
      made.assignments.push_back(names[at] + " = " + exact_text(value.real()));
    }
  }
  list_stage(code.setup, names, made);
  for (const stage& part : code.stages) {
    list_stage(part, names, made);
    auto& outputs = made.outputs.emplace_back();
    for (const auto at : part.outputs) outputs.push_back(names[at]);
  }
  return made;
}

std::vector<point> evaluate(const program& code, std::span<const scalar> inputs) {
  auto registers = make_registers<scalar>(code);
  std::ranges::copy(inputs, registers.begin());
  run(code.setup, registers.data());
  std::vector<point> values;
  for (const stage& part : code.stages) {
    run(part, registers.data());
    point& outputs = values.emplace_back();
    for (const auto at : part.outputs) outputs.push_back(registers[at]);
  }
  return values;
}

}  // namespace dnadice::homotopy
