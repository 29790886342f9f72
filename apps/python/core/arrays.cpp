// HMMs that are given as arrays: over numbered symbols, or over likelihoods.

#include <array>
#include <numeric>

#include "binding.hpp"
#include "dnadice/hmm/categorical.hpp"

namespace dnadice::python {
namespace {

/// The start, the moves and the emissions.
using three_arrays = std::array<array<double>, 3>;

template <class T>
std::vector<T> copy_of(const array<T>& values) {
  return {values.data(), values.data() + values.size()};
}

hmm::categorical_model to_categorical(const three_arrays& parts) {
  return {span_of(parts[0]), span_of(parts[1]), span_of(parts[2])};
}

double chain_steps(std::size_t positions, std::size_t states) {
  return static_cast<double>(positions + 100) * static_cast<double>(states * (states + 4) + 16) / 4;
}

py::object as_int64(std::vector<std::uint16_t> path) {
  return to_array(std::move(path)).attr("astype")("int64");
}

class held_symbols {
 public:
  held_symbols(array<std::int64_t> symbols, const array<std::uint64_t>& lengths)
      : symbols_(std::move(symbols)), data_(span_of(symbols_), copy_of(lengths)) {}

  array<double> log_likelihoods(const three_arrays& parts) {
    const hmm::categorical_model hmm = to_categorical(parts);
    return to_array(result_of([&] { return data_.log_likelihoods(hmm); }, steps(hmm)));
  }

  /// Its log-probability is 0 unless `weighed`.
  py::tuple best_path(const three_arrays& parts, bool weighed) {
    const hmm::categorical_model hmm = to_categorical(parts);
    std::vector<std::uint16_t> path;
    const auto work = [&] {
      path = data_.best_path(hmm);
      return weighed ? data_.log_probability(hmm, path) : 0;
    };
    const double total = result_of(work, steps(hmm));
    return py::make_tuple(total, as_int64(std::move(path)));
  }

  py::tuple posteriors(const three_arrays& parts) {
    const hmm::categorical_model hmm = to_categorical(parts);
    array<double> rows({data_.size(), hmm.states()});
    const auto work = [&, room = room_in(rows)] { return data_.posteriors(hmm, room); };
    const std::vector<double> totals = result_of(work, steps(hmm));
    return py::make_tuple(std::reduce(totals.begin(), totals.end()), rows);
  }

  /// One iteration of Baum–Welch.
  py::tuple improve(const three_arrays& parts, const three_arrays& priors) {
    const hmm::categorical_model hmm = to_categorical(parts);
    const auto work = [&, prior = to_categorical(priors)] {
      hmm::categorical_counts found = data_.count(hmm);
      found.uses = hmm::posterior_mode(hmm, std::move(found.uses), prior);
      return found;
    };
    auto [total, improved] = result_of(work, steps(hmm));
    return py::make_tuple(total, py::make_tuple(to_array(std::move(improved.start)),
                                                to_array(std::move(improved.next)),
                                                to_array(std::move(improved.emit))));
  }

 private:
  double steps(const hmm::categorical_model& hmm) const {
    return chain_steps(data_.size(), hmm.states());
  }

  array<std::int64_t> symbols_;
  hmm::symbol_sequences data_;
};

void draw_symbols(const three_arrays& parts, const array<double>& uniform,
                  array<std::int64_t> states, array<std::int64_t> symbols) {
  run([hmm = to_categorical(parts), numbers = span_of(uniform), path = room_in(states),
       letters = room_in(symbols)] { hmm::draw(hmm, numbers, path, letters); },
      10 * static_cast<double>(uniform.size()));
}

/// A chain over a matrix of likelihoods.
class held_likelihoods {
 public:
  held_likelihoods(three_arrays parts, const array<std::uint64_t>& lengths,
                   array<std::int64_t> rows)
      : parts_(std::move(parts)),
        rows_(std::move(rows)),
        lengths_(copy_of(lengths)),
        moves_{span_of(parts_[0]), span_of(parts_[1])},
        matrix_{moves_.start.size(), span_of(parts_[2]), lengths_, span_of(rows_)},
        positions_(matrix_.checked_positions()),
        steps_(chain_steps(positions_, matrix_.columns) + 10.0 * matrix_.values.size()) {}
  held_likelihoods(const held_likelihoods&) = delete;

  array<double> score() const {
    return to_array(result_of([&] { return log_likelihoods(moves_, matrix_); }, steps_));
  }

  py::tuple viterbi() const {
    state_path path = result_of([&] { return best_path(moves_, matrix_); }, steps_);
    return py::make_tuple(to_array(path.log_probabilities), as_int64(std::move(path.states)));
  }

  py::tuple counts() const {
    state_expectation found = result_of([&] { return expect(moves_, matrix_); }, steps_);
    return py::make_tuple(to_array(found.log_likelihoods), to_array(found.edge_uses),
                          to_array(std::move(found.posteriors)));
  }

  array<double> posteriors() const {
    array<double> rows({positions_, matrix_.columns});
    run([&, room = room_in(rows)] { write_posteriors(moves_, matrix_, room); }, steps_);
    return rows;
  }

 private:
  three_arrays parts_;
  array<std::int64_t> rows_;
  std::vector<std::uint64_t> lengths_;
  move_matrix moves_;
  likelihood_matrix matrix_;
  std::size_t positions_;
  double steps_;
};

}  // namespace

void bind_arrays(py::module_& core) {
  py::class_<held_symbols>(core, "Symbols")
      .def(py::init<array<std::int64_t>, const array<std::uint64_t>&>())
      .def("log_likelihoods", &held_symbols::log_likelihoods)
      .def("best_path", &held_symbols::best_path)
      .def("posteriors", &held_symbols::posteriors)
      .def("improve", &held_symbols::improve);
  core.def("draw", draw_symbols);
  py::class_<held_likelihoods>(core, "Likelihoods")
      .def(py::init<three_arrays, const array<std::uint64_t>&, array<std::int64_t>>())
      .def("score", &held_likelihoods::score)
      .def("viterbi", &held_likelihoods::viterbi)
      .def("counts", &held_likelihoods::counts)
      .def("posteriors", &held_likelihoods::posteriors);
}

}  // namespace dnadice::python
