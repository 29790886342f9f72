#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dnadice {

/// The newest model format that this release reads. A file is written in the oldest that will do.
inline constexpr int model_format = 2;

/// A value in a model file. An accessor that meets anything else than it expects throws an
/// `error` with the file, the line and the key.
class model_value {
 public:
  /// Parses TOML text and checks its `format`. `source` names it in messages.
  static model_value parse(std::string_view text, const std::string& source);
  /// Reads a file, or the built-in model of that name where no such file exists.
  static model_value open(const std::string& path_or_name);

  bool is_table() const;
  bool is_array() const;
  bool is_text() const;
  bool is_flag() const;

  model_value operator[](std::string_view key) const;
  std::optional<model_value> find(std::string_view key) const;
  /// A table's keys and values, in the order of the file.
  std::vector<std::pair<std::string, model_value>> entries() const;
  void allow_only(const std::vector<std::string_view>& keys) const;
  std::vector<model_value> items() const;

  std::string text() const;
  std::vector<std::string> texts() const;
  /// Text that names a file, which is looked for beside this one.
  std::string path() const;
  bool flag() const;
  double number() const;
  std::int64_t integer(std::int64_t lowest, std::int64_t highest) const;
  double probability() const;
  /// An array of `size` probabilities, passed through `normalise`.
  std::vector<double> distribution(std::size_t size) const;
  /// Keeps a row that sums to 1 within 1e-12, rescales one within 0.5% and refuses any other.
  void normalise(std::span<double> row, std::string_view what) const;

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct place;
  explicit model_value(std::shared_ptr<const place> at) : at_(std::move(at)) {}
  std::shared_ptr<const place> at_;
};

/// `text` as a TOML string.
std::string toml_string(std::string_view text);
/// `text` as a TOML key, quoted only where it must be.
std::string toml_key(std::string_view text);
/// The shortest TOML float that reads back as `value`.
std::string toml_number(double value);
std::string toml_strings(const std::vector<std::string>& texts);
std::string toml_array(std::span<const double> values);

}  // namespace dnadice
