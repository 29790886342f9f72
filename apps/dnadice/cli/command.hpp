#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace dnadice::cli {

/// One option, as data: the parser, --help, the man page and completion are all made from these.
struct option {
  std::string_view name;   ///< "output,o" is --output and -o.
  std::string_view value;  ///< "FILE", "N", or choices as "bed|gff3". Empty for a switch.
  std::string_view help;
  std::string_view fallback = {};  ///< The default value, if there is one.
  bool repeats = false;

  std::string_view long_name() const { return name.substr(0, name.find(',')); }
  /// The help, with the default.
  std::string description() const;
  bool has_choices() const;
  bool names_a_file() const;
};

using options = std::vector<option>;
options operator+(options first, const options& second);

/// A parsed command line. Accessors throw `usage_error` for a missing or unfit value.
class arguments {
 public:
  std::string_view command;
  std::vector<std::string> inputs;
  std::map<std::string, std::vector<std::string>, std::less<>> given;
  std::map<std::string, std::string, std::less<>> defaults;
  /// The options whose default was asked for, of these arguments or of a copy.
  std::shared_ptr<std::set<std::string>> defaults_used = std::make_shared<std::set<std::string>>();

  /// Whether the user typed the option.
  bool has(std::string_view name) const { return given.contains(name); }
  std::string text(std::string_view name) const;
  /// Every value of an option that repeats.
  std::vector<std::string> texts(std::string_view name) const;
  /// The items of a comma-separated value; none if the option is absent.
  std::vector<std::string> list(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t lowest,
                       std::int64_t highest = INT64_MAX) const;
  double number(std::string_view name, double lowest, double highest) const;
  std::uint64_t seed() const { return integer("seed", 0); }

  /// Refuses any of `names`, which have no meaning `when`, as in "with --rule".
  void forbid(std::initializer_list<std::string_view> names, std::string_view when) const;
  /// Refuses all options but these and the common ones.
  void allow_only(const options& allowed, std::string_view when) const;
};

/// Reads `typed`, all or part of the value of the option `name`.
std::int64_t whole_number(std::string_view name, std::string_view typed, std::int64_t lowest,
                          std::int64_t highest = INT64_MAX);

struct command {
  std::string_view name;
  std::string_view usage;    ///< What follows the name: "GENOME... --model M".
  std::string_view summary;  ///< One line, for the list of commands.
  std::string_view details;  ///< What the result holds.
  std::string_view example;
  options own_options;  ///< Every command also takes `common_options()`.
  void (*run)(const arguments&);
};

const options& common_options();
inline constexpr option seed_option{"seed", "N", "seed of the random numbers", "1"};

/// A command's file defines one of these, which adds it to `commands()`.
struct registration {
  explicit registration(command definition);
};

const std::map<std::string_view, command>& commands();

}  // namespace dnadice::cli
