// What the bindings share. The package in ../dnadice/ is their only caller.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/sequence/genome.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice::python {

namespace py = pybind11;

using genome_ptr = std::shared_ptr<genome>;

void bind_sequence(py::module_& core);
void bind_models(py::module_& core);
void bind_intervals(py::module_& core);
void bind_arrays(py::module_& core);
void bind_alignment(py::module_& core);
void bind_parametric(py::module_& core);
void bind_counts(py::module_& core);

/// Runs `work` without the GIL, while this thread hears signals and passes progress to a callable
/// or None. Notes become warnings. Work of few `steps`, each about a nanosecond, is over before
/// anyone could interrupt it, and is spared the start of a thread.
void run(const std::function<void()>& work, double steps = HUGE_VAL,
         const py::object& progress = py::none());

template <class Work>
auto result_of(const Work& work, double steps = HUGE_VAL, const py::object& progress = py::none()) {
  std::optional<decltype(work())> result;
  run([&] { result.emplace(work()); }, steps, progress);
  return std::move(*result);
}

/// Tells the page of the call in progress what value a default came to have.
template <class T>
void assume(const char* keyword, const T& value) {
  py::module_::import("dnadice._origin").attr("assume")(py::arg(keyword) = value);
}

/// Keyword arguments. One that is None is absent, and one of the wrong kind is a `usage_error`.
class keywords : public py::dict {
 public:
  explicit keywords(const py::dict& given) : py::dict(given) {}

  bool has(const char* key) const;
  bool flag(const char* key) const;
  std::string text(const char* key) const;
  std::vector<std::string> texts(const char* key) const;
  double number(const char* key, double lowest, double highest) const;
  std::int64_t integer(const char* key, std::int64_t lowest,
                       std::int64_t highest = INT64_MAX) const;
  /// The index of its text among `names`.
  std::size_t choice(const char* key, std::initializer_list<std::string_view> names) const;
  py::object progress() const {
    return has("progress") ? (*this)["progress"] : py::object(py::none());
  }
};

/// Each item is a path as bytes, a region as text, or (record, start, end, label).
std::vector<region> to_regions(const py::handle& items);

/// Names come from files, and need not be UTF-8.
py::str to_text(std::string_view bytes);

/// NumPy converts any other type and layout to this one.
template <class T>
using array = py::array_t<T, py::array::c_style | py::array::forcecast |
                                 int{py::detail::npy_api::NPY_ARRAY_ALIGNED_}>;

template <class T>
std::span<const T> span_of(const array<T>& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}
template <class T>
std::span<T> room_in(array<T>& values) {
  return {values.mutable_data(), static_cast<std::size_t>(values.size())};
}
/// Copies any `data`, unless it has an `owner`. The size is passed as a shape, since pybind11
/// before 2.12 would otherwise get the strides of NumPy 2 wrong.
template <class T>
array<T> flat_array(std::size_t size, const T* data = nullptr, const py::handle& owner = {}) {
  return array<T>(std::vector{size}, data, owner);
}
template <class T>
array<T> to_array(const std::vector<T>& values) {
  return flat_array(values.size(), values.data());
}

/// Without a copy, as it may take gigabytes.
template <class T>
array<T> to_array(std::vector<T>&& values) {
  auto* const kept = new std::vector<T>(std::move(values));
  const py::capsule owner(kept, [](void* own) { delete static_cast<std::vector<T>*>(own); });
  return flat_array(kept->size(), kept->data(), owner);
}

/// For pickles.
template <class T, class Allocator>
py::bytes to_bytes(const std::vector<T, Allocator>& values) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}
template <class T, class Vector = std::vector<T>>
Vector from_bytes(const py::handle& state) {
  const auto bytes = state.cast<std::string_view>();
  Vector values(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

}  // namespace dnadice::python
