#pragma once

#include <complex>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace dnadice::homotopy {

using scalar = std::complex<double>;
using point = std::vector<scalar>;

/// The index of a gate, negated for minus its value. Wire 0 carries zero, and wire 1 one.
using wire = std::int32_t;
using product = std::pair<wire, wire>;

struct gate {
  enum class kind { input, constant, reciprocal, sum } does = kind::input;
  scalar value = 0;                 ///< Of a constant; exact.
  std::vector<product> terms = {};  ///< Of a sum. A reciprocal inverts its first wire.
  bool fixed = false;               ///< Whether it depends on no input.
};

class circuit;

/// A rational function of a circuit's inputs. Terms pile up until it is used as a factor.
class expression {
 public:
  expression() = default;  ///< Zero.
  expression(circuit& owner, wire value);

  wire collapse() const;

  expression& operator+=(const expression& other);
  expression& operator-=(const expression& other) { return *this += -other; }
  expression operator-() const;
  friend expression operator+(expression a, const expression& b) { return a += b; }
  friend expression operator-(expression a, const expression& b) { return a -= b; }
  friend expression operator*(const expression& a, const expression& b);
  friend expression reciprocal(const expression& a);
  friend expression derivative(const expression& a, const expression& input);

 private:
  circuit* owner_ = nullptr;
  std::vector<product> terms_;
};

using expressions = std::vector<expression>;

expression power(const expression& base, std::size_t exponent, const expression& one);
expression sum(std::span<const expression> terms);
/// The derivatives of each function by each input, a row a function.
expressions jacobian(std::span<const expression> functions, std::span<const expression> inputs);

/// Rational functions as a graph of sums of products, in which equal gates are one gate. The
/// derivatives and Taylor coefficients of such a sum are again such sums, so one kind of
/// instruction evaluates everything, in any arithmetic.
class circuit {
 public:
  circuit();
  circuit(const circuit&) = delete;
  circuit& operator=(const circuit&) = delete;

  expressions inputs(std::size_t count);
  expression constant(scalar value);
  expression one() { return {*this, 1}; }

  wire add(std::vector<product> terms);
  wire invert(wire value);
  wire differentiate(wire value, wire input);
  /// Σ weight·∇function, in one sweep backwards. The weights are not differentiated.
  expressions pull_back(const expressions& functions, const expressions& weights,
                        const expressions& inputs);

  const gate& operator[](wire at) const { return gates_[std::abs(at)]; }
  std::size_t size() const { return gates_.size(); }

 private:
  wire append(gate made);

  std::vector<gate> gates_;
  std::map<std::vector<product>, wire> sums_;
  std::map<std::pair<double, double>, wire> constants_;
  std::map<wire, wire> reciprocals_;
  std::map<product, wire> derivatives_;
};

/// Taylor coefficients of gates along a curve, from those of the inputs.
class taylor_expansion {
 public:
  explicit taylor_expansion(circuit& graph) : graph_(graph) {}

  /// Gives `input` its coefficients from order 1 up. Those left out are zero.
  void set(const expression& input, std::span<const expression> coefficients, bool is_unknown);
  /// The coefficient of that order, less the part that is linear in the unknowns' own
  /// coefficients of that order: the right-hand side of the linear system that finds those.
  expression known_part(const expression& function, int order);

 private:
  struct series {
    std::vector<wire> coefficients;
    bool is_unknown;
  };
  wire coefficient(wire value, int order, bool whole);
  wire expand(wire value, int order, bool whole);

  circuit& graph_;
  std::map<wire, series> inputs_;
  std::map<std::pair<wire, int>, wire> known_;
};

}  // namespace dnadice::homotopy
