// HMMs that are given as arrays: over numbered symbols, or over likelihoods.

#include <array>

#include "binding.hpp"
#include "dnadice/hmm/categorical.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::python {
namespace {

/// The start, the moves and the emissions.
using three_arrays = std::array<array<double>, 3>;

template <class T>
std::vector<T> copy_of(const array<T>& values) {
  return {values.data(), values.data() + values.size()};
}

hmm::categorical_model to_categorical(const three_arrays& parts) {
  return {copy_of(parts[0]), copy_of(parts[1]), copy_of(parts[2])};
}

double chain_steps(std::size_t positions, std::size_t states) {
  return static_cast<double>(positions) * (static_cast<double>(states * (states + 4)) + 16) / 4;
}

py::tuple path_tuple(const state_path& path) {
  const auto view = flat_array(path.states.size(), path.states.data(), py::none());
  return py::make_tuple(to_array(path.log_probabilities), view.attr("astype")("int64"));
}

/// It holds the array of symbols, which nothing else may change.
class held_symbols {
 public:
  held_symbols(array<std::uint32_t> symbols, const array<std::uint64_t>& lengths)
      : symbols_(std::move(symbols)), data_(span_of(symbols_), copy_of(lengths)) {}

  array<double> log_likelihoods(const three_arrays& parts) {
    const hmm::categorical_model hmm = to_categorical(parts);
    return to_array(result_of([&] { return data_.log_likelihoods(hmm); }, steps(hmm)));
  }

  py::tuple best_path(const three_arrays& parts) {
    const hmm::categorical_model hmm = to_categorical(parts);
    return path_tuple(result_of([&] { return data_.best_path(hmm); }, steps(hmm)));
  }

  py::tuple posteriors(const three_arrays& parts) {
    const hmm::categorical_model hmm = to_categorical(parts);
    array<double> rows({data_.size(), hmm.states()});
    const auto work = [&, room = room_in(rows)] { return data_.posteriors(hmm, room); };
    return py::make_tuple(to_array(result_of(work, steps(hmm))), rows);
  }

  /// One iteration of Baum–Welch.
  py::tuple improve(const three_arrays& parts, const three_arrays& prior) {
    const hmm::categorical_model hmm = to_categorical(parts);
    hmm::categorical_counts found = result_of([&] { return data_.count(hmm); }, steps(hmm));
    const auto [start, next, emit] =
        hmm::posterior_mode(hmm, std::move(found.uses), to_categorical(prior));
    return py::make_tuple(found.log_likelihood,
                          py::make_tuple(to_array(start), to_array(next), to_array(emit)));
  }

 private:
  double steps(const hmm::categorical_model& hmm) const {
    return chain_steps(data_.size(), hmm.states());
  }

  array<std::uint32_t> symbols_;
  hmm::symbol_sequences data_;
};

py::tuple draw_symbols(const three_arrays& parts, const array<double>& uniform,
                       std::optional<std::size_t> first_state) {
  const hmm::categorical_model hmm = to_categorical(parts);
  auto states = flat_array<std::int64_t>(uniform.size() / 2);
  auto symbols = flat_array<std::int64_t>(uniform.size() / 2);
  run([&, numbers = span_of(uniform), path = room_in(states),
       letters = room_in(symbols)] { hmm::draw(hmm, numbers, first_state, path, letters); },
      10 * static_cast<double>(uniform.size()));
  return py::make_tuple(symbols, states);
}

/// A chain over a matrix of likelihoods. Nothing else may change `rows`.
class held_likelihoods {
 public:
  held_likelihoods(const array<double>& start, const array<double>& next, array<double> logarithms,
                   const array<std::uint64_t>& lengths, array<std::uint32_t> rows)
      : logarithms_(std::move(logarithms)),
        rows_(std::move(rows)),
        lengths_(copy_of(lengths)),
        moves_(complete_automaton(span_of(start), span_of(next))),
        matrix_{moves_.size(), span_of(logarithms_), lengths_, span_of(rows_)},
        positions_(total_length(lengths_)),
        steps_(chain_steps(positions_, moves_.size()) + 10.0 * logarithms_.size()) {}
  held_likelihoods(const held_likelihoods&) = delete;

  array<double> score() const {
    return to_array(result_of([&] { return log_likelihoods(moves_, matrix_); }, steps_));
  }

  py::tuple viterbi() const {
    return path_tuple(result_of([&] { return best_path(moves_, matrix_); }, steps_));
  }

  py::tuple counts() const {
    state_expectation found = result_of([&] { return expect(moves_, matrix_); }, steps_);
    // The posteriors may take gigabytes, so NumPy gets them without a copy.
    auto* const kept = new std::vector<double>(std::move(found.posteriors));
    const py::capsule owner(kept, [](void* own) { delete static_cast<std::vector<double>*>(own); });
    return py::make_tuple(to_array(found.log_likelihoods), to_array(found.edge_uses),
                          flat_array(kept->size(), kept->data(), owner));
  }

  array<double> posteriors() const {
    array<double> rows({positions_, moves_.size()});
    run([&, room = room_in(rows)] { write_posteriors(moves_, matrix_, room); }, steps_);
    return rows;
  }

 private:
  array<double> logarithms_;
  array<std::uint32_t> rows_;
  std::vector<std::uint64_t> lengths_;
  automaton moves_;
  likelihood_matrix matrix_;
  std::size_t positions_;
  double steps_;
};

}  // namespace

void bind_arrays(py::module_& core) {
  py::class_<held_symbols>(core, "Symbols")
      .def(py::init<array<std::uint32_t>, const array<std::uint64_t>&>())
      .def("log_likelihoods", &held_symbols::log_likelihoods)
      .def("best_path", &held_symbols::best_path)
      .def("posteriors", &held_symbols::posteriors)
      .def("improve", &held_symbols::improve);
  core.def("draw", draw_symbols);
  py::class_<held_likelihoods>(core, "Likelihoods")
      .def(py::init<const array<double>&, const array<double>&, array<double>,
                    const array<std::uint64_t>&, array<std::uint32_t>>())
      .def("score", &held_likelihoods::score)
      .def("viterbi", &held_likelihoods::viterbi)
      .def("counts", &held_likelihoods::counts)
      .def("posteriors", &held_likelihoods::posteriors);
}

}  // namespace dnadice::python
