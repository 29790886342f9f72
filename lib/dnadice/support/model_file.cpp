#include "dnadice/support/model_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "dnadice/support/input_file.hpp"
#include "dnadice/support/io_error.hpp"
#include "dnadice/support/resources.hpp"

namespace dnadice {

struct model_value::place {
  std::shared_ptr<const toml::table> document;
  std::string source;
  const toml::node* node;
  std::string key;

  model_value child(const toml::node& value, std::string_view name) const {
    return model_value(std::make_shared<place>(place{document, source, &value, std::string(name)}));
  }
};

namespace {

/// How far the arithmetic of training may leave a probability, or the sum of a row, from its value.
constexpr double rounding = 1e-12;

/// Where the TOML string that opens at `at` has its last character.
std::size_t string_end(std::string_view text, std::size_t at) {
  const std::string triple(3, text[at]);
  const std::string_view mark = text.substr(at, text.substr(at, 3) == triple ? 3 : 1);
  for (at += mark.size(); at < text.size() && !text.substr(at).starts_with(mark); ++at)
    at += mark[0] == '"' && text[at] == '\\' ? 1 : 0;
  return mark.size() == 1 ? at : std::min(text.find_first_not_of(mark[0], at), text.size()) - 1;
}

/// toml++ limits the nesting of brackets, but recurses without limit over the parts of a key.
void refuse_long_keys(std::string_view text, const std::string& source) {
  constexpr std::size_t most_parts = 16;
  std::size_t parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') at = string_end(text, at);
    if (c == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (c == '\n' || c == '=' || c == ',') parts = 1;
    if (c == '.' && ++parts > most_parts) {
      throw error(
          "{}:{}: not a valid model file: expected a key of at most {} dotted parts, or a "
          "comma between numbers",
          source, 1 + std::ranges::count(text.substr(0, at), '\n'), most_parts);
    }
  }
}

toml::table parse_toml(std::string_view text, const std::string& source) {
  refuse_long_keys(text, source);
  try {
    return toml::parse(text, source);
  } catch (const toml::parse_error& failure) {
    throw error("{}:{}: not a valid model file (TOML): {}", source, failure.source().begin.line,
                failure.description());
  }
}

std::string built_in_names() {
  std::vector<std::string> names;
  for (const auto& [path, text] : resources()) {
    if (path.starts_with("models/")) names.push_back(std::filesystem::path(path).stem());
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

model_value model_value::parse(std::string_view text, const std::string& source) {
  const auto document = std::make_shared<const toml::table>(parse_toml(text, source));
  model_value root(std::make_shared<place>(place{document, source, document.get(), ""}));
  if (!root.find("format")) {
    root.fail(
        fmt::format("expected a key 'format'; an HMM begins with format = {} and kind = \"hmm\"",
                    model_format));
  }
  const std::int64_t format = root["format"].integer(1, INT64_MAX);
  if (format > model_format) {
    root["format"].fail(
        fmt::format("this is format {}, and this release reads up to {}; upgrade dnadice", format,
                    model_format));
  }
  return root;
}

model_value model_value::open(const std::string& path_or_name) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path_or_name, ignored);
  if (!exists(status) || is_directory(status)) {
    const auto built_in = resources().find(fmt::format("models/{}.toml", path_or_name));
    if (built_in != resources().end()) return parse(built_in->second, path_or_name);
    throw io_error(exists(status) ? EISDIR : ENOENT,
                   "{}: {}; give a model file or a built-in name ({})", path_or_name,
                   exists(status) ? "is a directory" : "no such model", built_in_names());
  }
  input_file file(path_or_name);
  if (file.peek().starts_with('>'))
    throw error("{}:1: this looks like sequence, not a model file", path_or_name);
  return parse(read_text(file), path_or_name);
}

bool model_value::is_table() const { return at_->node->is_table(); }
bool model_value::is_array() const { return at_->node->is_array(); }
bool model_value::is_text() const { return at_->node->is_string(); }
bool model_value::is_flag() const { return at_->node->is_boolean(); }

model_value model_value::operator[](std::string_view key) const {
  const std::optional<model_value> value = find(key);
  if (!value) fail(fmt::format("expected a key '{}'", key));
  return *value;
}

std::optional<model_value> model_value::find(std::string_view key) const {
  if (!is_table()) fail("expected a table");
  const toml::node* value = at_->node->as_table()->get(key);
  return value ? std::optional(at_->child(*value, key)) : std::nullopt;
}

std::vector<std::pair<std::string, model_value>> model_value::entries() const {
  if (!is_table()) fail("expected a table");
  std::vector<std::pair<std::string, model_value>> result;
  for (const auto& [key, value] : *at_->node->as_table()) {
    result.emplace_back(key.str(), at_->child(value, key.str()));
  }
  std::ranges::stable_sort(result, [](const auto& a, const auto& b) {
    return a.second.at_->node->source().begin < b.second.at_->node->source().begin;
  });
  return result;
}

void model_value::allow_only(const std::vector<std::string_view>& keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::find(keys, key) == keys.end()) {
      value.fail(fmt::format("unknown key; expected one of {}", fmt::join(keys, ", ")));
    }
  }
}

std::vector<model_value> model_value::items() const {
  if (!is_array()) fail("expected an array");
  std::vector<model_value> result;
  for (const toml::node& item : *at_->node->as_array())
    result.push_back(at_->child(item, at_->key));
  return result;
}

std::string model_value::text() const {
  if (!is_text()) fail("expected text in quotes");
  return at_->node->as_string()->get();
}

std::vector<std::string> model_value::texts() const {
  std::vector<std::string> all;
  for (const model_value& item : items()) all.push_back(item.text());
  return all;
}

std::string model_value::path() const {
  return std::filesystem::path(at_->source).parent_path() / text();
}

bool model_value::flag() const {
  if (!is_flag()) fail("expected true or false");
  return at_->node->as_boolean()->get();
}

double model_value::number() const {
  const std::optional<double> value = at_->node->value<double>();
  if (!value || !std::isfinite(*value)) fail("expected a finite number");
  return *value;
}

std::int64_t model_value::integer(std::int64_t lowest, std::int64_t highest) const {
  const std::optional<std::int64_t> value = at_->node->value_exact<std::int64_t>();
  if (!value || *value < lowest || *value > highest) {
    fail(highest == INT64_MAX
             ? fmt::format("expected a whole number, at least {}", lowest)
             : fmt::format("expected a whole number from {} to {}", lowest, highest));
  }
  return *value;
}

double model_value::probability() const {
  const double value = number();
  if (value < 0 || value > 1 + rounding)
    fail(fmt::format("expected a probability from 0 to 1, not {}", value));
  return std::abs(value);  // −0 is 0.
}

std::vector<double> model_value::distribution(std::size_t size) const {
  std::vector<double> row;
  for (const model_value& item : items()) row.push_back(item.probability());
  if (row.size() != size) fail(fmt::format("expected {} probabilities, not {}", size, row.size()));
  normalise(row, "the row");
  return row;
}

void model_value::normalise(std::span<double> row, std::string_view what) const {
  constexpr double rounded = 0.005 + rounding;
  const double sum = std::accumulate(row.begin(), row.end(), 0.0);
  if (std::abs(sum - 1) <= rounding) return;
  if (std::abs(sum - 1) > rounded)
    fail(fmt::format("expected {} to sum to 1, not {:.6g}", what, sum));
  for (double& entry : row) entry /= sum;
}

void model_value::fail(std::string_view problem) const {
  throw error("{}:{}: {}{}{}", at_->source, at_->node->source().begin.line, at_->key,
              at_->key.empty() ? "" : ": ", problem);
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char letter : text) {
    if (letter < ' ' || letter == 0x7f) {
      quoted += fmt::format("\\u{:04X}", letter);
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += static_cast<char>(letter);
  }
  return quoted + '"';
}

std::string toml_key(std::string_view text) {
  const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !text.empty() && std::ranges::all_of(text, bare) ? std::string(text) : toml_string(text);
}

std::string toml_number(double value) {
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

std::string toml_strings(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), toml_string);
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string toml_array(std::span<const double> values) {
  std::vector<std::string> items(values.size());
  std::ranges::transform(values, items.begin(), toml_number);
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace dnadice
