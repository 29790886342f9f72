#include <tbb/global_control.h>

#include "binding.hpp"
#include "dnadice/output/output_file.hpp"
#include "dnadice/support/io_error.hpp"
#include "dnadice/support/parallel.hpp"
#include "drawing.hpp"

namespace dnadice::python {
namespace {

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const io_error& failure) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(failure.cause(), to_text(failure.what())).ptr());
  } catch (const error& failure) {
    std::string message = failure.what();
    auto [setting, effect] = failure.advice();
    if (setting == "region") setting = "regions";
    if (!setting.empty())
      message += effect.empty() ? fmt::format(" ({}=)", setting)
                                : fmt::format("; {}= {}", setting, effect);
    PyErr_SetObject(PyExc_ValueError, to_text(message).ptr());
  }
}

void set_threads(std::size_t count) {
  // It is never destroyed, since oneTBB may be gone by the time Python exits.
  static auto* const limit = new std::optional<tbb::global_control>;
  limit->reset();
  if (count > 0) limit->emplace(tbb::global_control::max_allowed_parallelism, count);
}

void write_text(const std::string& path, const std::string& text) {
  run([&] {
    output::output_file out(path);
    out.write(text);
    out.commit();
  });
}

py::str figure_text(const drawing& own) {
  return to_text(result_of([&] { return own.draw(false).plot.file(); }));
}

py::str page_text(const drawing& own, const std::string& command, const std::string& defaults,
                  const std::vector<std::string>& notes) {
  return to_text(result_of(
      [&] { return own.draw(true).report.file({DNADICE_VERSION, command, defaults, notes}); }));
}

/// Under the protocols 0 and 1, pybind11's classes would abort.
void pickle_by_protocol_two(py::module_& core) {
  const auto reduce = [](const py::object& own, int /*protocol*/) {
    return py::module_::import("builtins").attr("object").attr("__reduce_ex__")(own, 2);
  };
  for (const auto& [name, member] : py::dict(core.attr("__dict__"))) {
    if (py::isinstance<py::type>(member))
      member.attr("__reduce_ex__") = py::cpp_function(reduce, py::is_method(member));
  }
}

}  // namespace
}  // namespace dnadice::python

PYBIND11_MODULE(_core, core) {
  using namespace dnadice::python;
  py::register_local_exception_translator(translate);
  core.attr("version") = DNADICE_VERSION;
  core.def("set_threads", set_threads);
  core.def("thread_count", dnadice::thread_count);
  core.def("write_text", write_text);
  py::class_<drawing>(core, "Drawing").def("svg", figure_text).def("html", page_text);
  bind_sequence(core);
  bind_intervals(core);
  bind_models(core);
  bind_arrays(core);
  bind_alignment(core);
  bind_parametric(core);
  bind_counts(core);
  pickle_by_protocol_two(core);
}
