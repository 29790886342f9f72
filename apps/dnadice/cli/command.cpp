#include "cli/command.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <mutex>
#include <optional>
#include <ranges>

#include "dnadice/support/error.hpp"
#include "dnadice/support/numbers.hpp"

namespace dnadice::cli {
namespace {

std::map<std::string_view, command>& registry() {
  static std::map<std::string_view, command> all;
  return all;
}

}  // namespace

std::string option::description() const {
  return fallback.empty() ? std::string(help) : fmt::format("{} (default: {})", help, fallback);
}

// Choices are in lower case, and placeholders in upper.
bool option::has_choices() const { return !value.empty() && std::islower(value.front()) != 0; }

bool option::names_a_file() const {
  return std::ranges::any_of(std::array{"FILE", "BED", "MODEL", "REGION"},
                             [&](const char* kind) { return value.find(kind) < value.size(); });
}

options operator+(options first, const options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string arguments::text(std::string_view name) const {
  if (const auto typed = given.find(name); typed != given.end()) return typed->second.back();
  if (const auto fallback = defaults.find(name); fallback != defaults.end()) {
    static std::mutex recording;
    const std::scoped_lock lock(recording);
    defaults_used->insert(fallback->first);
    return fallback->second;
  }
  throw usage_error("--{} is required", name);
}

std::vector<std::string> arguments::texts(std::string_view name) const {
  return has(name) ? given.find(name)->second : std::vector<std::string>{};
}

std::vector<std::string> arguments::list(std::string_view name) const {
  std::vector<std::string> items;
  if (!has(name) && !defaults.contains(name)) return items;
  const std::string value = text(name);
  for (const auto item : std::views::split(value, ','))
    items.emplace_back(std::ranges::find_if(item, [](char c) { return c != ' '; }), item.end());
  return items;
}

std::int64_t arguments::integer(std::string_view name, std::int64_t lowest,
                                std::int64_t highest) const {
  return whole_number(name, text(name), lowest, highest);
}

std::int64_t whole_number(std::string_view name, std::string_view typed, std::int64_t lowest,
                          std::int64_t highest) {
  std::optional<std::int64_t> value = parse_length(typed);
  if (!value && typed.starts_with('-')) value = parse_integer(typed);
  if (value && *value >= lowest && *value <= highest) return *value;
  if (highest == INT64_MAX)
    throw usage_error("--{} takes a whole number, at least {}, not '{}'", name, lowest, typed);
  throw usage_error("--{} takes a whole number from {} to {}, not '{}'", name, lowest, highest,
                    typed);
}

double arguments::number(std::string_view name, double lowest, double highest) const {
  const std::optional<double> value = parse_double(text(name));
  if (value && *value >= lowest && *value <= highest) return *value;
  throw usage_error("--{} takes a number from {:g} to {:g}, not '{}'", name, lowest, highest,
                    text(name));
}

void arguments::forbid(std::initializer_list<std::string_view> names, std::string_view when) const {
  for (const std::string_view name : names) {
    if (has(name)) throw usage_error("--{} cannot be used {}", name, when);
  }
}

void arguments::allow_only(const options& allowed, std::string_view when) const {
  const options all = allowed + common_options();
  for (const auto& [name, values] : given) {
    if (std::ranges::count(all, name, &option::long_name) == 0) forbid({name}, when);
  }
}

const options& common_options() {
  static const options common{
      {"output,o", "FILE", "write the result here, replacing the file only on success"},
      {"threads,t", "N", "threads to use (default: all); never changes the result"},
      {"quiet,q", "", "print no progress or notes"},
      {"help,h", "", "show this help"}};
  return common;
}

registration::registration(command definition) {
  const std::string_view name = definition.name;
  registry().emplace(name, std::move(definition));
}

const std::map<std::string_view, command>& commands() { return registry(); }

}  // namespace dnadice::cli
