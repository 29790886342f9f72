#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "dnadice/homotopy/circuit.hpp"

namespace dnadice::homotopy {

/// Stores a sum of products of registers; with no terms, the reciprocal of one register.
struct instruction {
  std::uint32_t target, added, subtracted;
};

struct stage {
  std::vector<instruction> code;
  std::vector<std::uint32_t> operands;  ///< In the order in which the code reads them.
  std::vector<std::uint32_t> outputs;
};

/// A circuit laid out over registers: first the inputs, then the rest. A stage may read what the
/// stages before it have computed.
struct program {
  std::size_t register_count = 0;
  std::vector<std::pair<std::uint32_t, scalar>> constants;
  stage setup;  ///< What depends on no input.
  std::vector<stage> stages;
};

program compile(const circuit& graph, const std::vector<expressions>& inputs,
                const std::vector<expressions>& outputs);

/// A program as assignments, `v7 = x0*v3 - q1`, and what each stage's outputs are called.
struct listing {
  std::vector<std::string> assignments;
  std::vector<std::vector<std::string>> outputs;
};
listing list(const program& code, std::vector<std::string> input_names);

inline void add_product(scalar& total, scalar a, scalar b) { total += a * b; }
inline void subtract_product(scalar& total, scalar a, scalar b) { total -= a * b; }
inline scalar reciprocal(scalar a) { return 1.0 / a; }

/// The one evaluator, for plain numbers, lanes of paths, double-doubles and balls alike.
template <class Number>
void run(const stage& part, Number* registers) {
  const std::uint32_t* operand = part.operands.data();
  for (const auto [target, added, subtracted] : part.code) {
    if (added + subtracted == 0) {
      registers[target] = reciprocal(registers[*operand++]);
      continue;
    }
    Number total(scalar{});
    for (auto left = added; left > 0; --left, operand += 2) {
      add_product(total, registers[operand[0]], registers[operand[1]]);
    }
    for (auto left = subtracted; left > 0; --left, operand += 2) {
      subtract_product(total, registers[operand[0]], registers[operand[1]]);
    }
    registers[target] = total;
  }
}

/// Registers with the constants in place, ready for `run(code.setup, …)`.
template <class Number>
std::vector<Number> make_registers(const program& code) {
  std::vector<Number> registers(code.register_count, Number(scalar{}));
  for (const auto& [at, value] : code.constants) registers[at] = Number(value);
  return registers;
}

/// The outputs of each stage at one point, in double precision.
std::vector<point> evaluate(const program& code, std::span<const scalar> inputs);

}  // namespace dnadice::homotopy
