#include "binding.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <mutex>
#include <stop_token>
#include <utility>

#include "dnadice/sequence/intervals/interval_file.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::python {
namespace {

/// Carries lines from the library's threads, which never take the GIL, to the caller's.
class mailbox {
 public:
  progress sender() {
    return [this](std::string_view line) {
      const std::scoped_lock lock(mutex_);
      lines_.emplace_back(line);
    };
  }
  std::vector<std::string> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(lines_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> lines_;
};

/// Lets other threads run. Python ends a daemon thread that wants the GIL back at exit by unwinding
/// it, which from a destructor would abort, so that thread waits for the end instead.
class without_gil {
 public:
  without_gil() = default;
  without_gil(const without_gil&) = delete;
  ~without_gil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      for (;;) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Python handles signals only on its own thread, so the work goes to another.
void watch(const std::function<void()>& work, job_control control,
           const std::function<void()>& attend) {
  std::stop_source stop;
  control.stop = stop.get_token();
  std::future<void> done = std::async(std::launch::async, [&] {
    const job_scope scope(&control);
    work();
  });
  const auto is_running = [&] {
    const without_gil released;
    return done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready;
  };
  try {
    while (is_running()) attend();
  } catch (const std::exception&) {
    stop.request_stop();
    const without_gil released;
    done.wait();
    throw;
  }
  done.get();
}

template <class T>
T keyword_as(const py::dict& given, const char* key, std::string_view expected) try {
  return given[key].cast<T>();
} catch (const py::cast_error&) {
  throw usage_error("{} must be {}, not {}", key, expected, std::string(py::repr(given[key])));
}

template <class Number>
Number within(Number value, const char* key, Number lowest, Number highest) {
  if (value >= lowest && value <= highest) return value;
  if (value > highest) throw usage_error("{} must be at most {}, not {}", key, highest, value);
  throw usage_error("{} must be at least {}, not {}", key, lowest, value);
}

}  // namespace

void run(const std::function<void()>& work, double steps, const py::object& progress) {
  constexpr double few_steps = 1e8;
  mailbox lines;
  mailbox notes;
  job_control control{.on_note = notes.sender()};
  if (!progress.is_none()) {
    if (!py::isinstance<py::function>(progress))
      throw usage_error("progress must be a function, such as print");
    control.on_progress = lines.sender();
  }
  const auto attend = [&] {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    for (const std::string& line : lines.take()) progress(to_text(line));
  };
  if (steps < few_steps) {
    const without_gil released;
    const job_scope scope(&control);
    work();
  } else {
    watch(work, std::move(control), attend);
  }
  attend();
  for (const std::string& note : notes.take())
    py::module_::import("dnadice._origin").attr("note")(to_text(note));
}

bool keywords::has(const char* key) const { return contains(key) && !(*this)[key].is_none(); }

bool keywords::flag(const char* key) const { return has(key) && py::bool_((*this)[key]); }

std::string keywords::text(const char* key) const {
  return keyword_as<std::string>(*this, key, "text");
}

std::vector<std::string> keywords::texts(const char* key) const {
  if (!has(key)) return {};
  if (py::isinstance<py::str>((*this)[key])) return {text(key)};
  return keyword_as<std::vector<std::string>>(*this, key, "a list of texts");
}

double keywords::number(const char* key, double lowest, double highest) const {
  return within(keyword_as<double>(*this, key, "a number"), key, lowest, highest);
}

std::int64_t keywords::integer(const char* key, std::int64_t lowest, std::int64_t highest) const {
  return within(keyword_as<std::int64_t>(*this, key, "a whole number"), key, lowest, highest);
}

std::size_t keywords::choice(const char* key, std::initializer_list<std::string_view> names) const {
  const std::string given = text(key);
  const auto* const found = std::ranges::find(names, given);
  if (found != names.end()) return found - names.begin();
  throw usage_error("{} must be one of {}, not '{}'", key, fmt::join(names, ", "), given);
}

std::vector<region> to_regions(const py::handle& items) {
  std::vector<region> regions;
  for (const py::handle item : items) {
    if (py::isinstance<py::bytes>(item)) {
      const auto path = item.cast<std::string>();
      std::ranges::move(result_of([&] { return read_intervals(path); }),
                        std::back_inserter(regions));
    } else if (py::isinstance<py::str>(item)) {
      regions.push_back(parse_region(item.cast<std::string>()));
    } else {
      const auto [name, start, end, label] =
          item.cast<std::tuple<std::string, std::uint64_t, std::uint64_t, std::string>>();
      regions.push_back({name, start, end, label});
    }
  }
  return regions;
}

py::str to_text(std::string_view bytes) {
  PyObject* const text = PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "backslashreplace");
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

}  // namespace dnadice::python
