#include "cli/parse.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "dnadice/support/error.hpp"

namespace dnadice::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe_options(const options& all) {
  po::options_description description("Options", 100, 60);
  for (const option& each : all) {
    const std::string name(each.name);
    const std::string text = each.description();
    if (each.value.empty()) {
      description.add_options()(name.c_str(), text.c_str());
    } else {
      description.add_options()(name.c_str(),
                                po::value<std::string>()->value_name(std::string(each.value)),
                                text.c_str());
    }
  }
  return description;
}

/// Two dashes begin an option, even a misspelt one. One may also begin a number.
bool is_an_option(std::string_view word, const options& all) {
  if (word.starts_with("--")) return true;
  return word.size() >= 2 && word[0] == '-' && std::ranges::any_of(all, [&](const option& each) {
           return each.name.ends_with(std::string{',', word[1]});
         });
}

bool is_choice(const option& definition, std::string_view value) {
  return value.find('|') == std::string::npos &&
         fmt::format("|{}|", definition.value).find(fmt::format("|{}|", value)) !=
             std::string::npos;
}

void check(const option& definition, std::string_view name,
           const std::vector<std::string>& values) {
  if (values.size() > 1 && !definition.repeats && !definition.value.empty()) {
    throw usage_error("--{} is given more than once", name);
  }
  if (!definition.has_choices()) return;
  for (const std::string& value : values) {
    if (!is_choice(definition, value))
      throw usage_error("--{} takes {}, not '{}'", name, definition.value, value);
  }
}

/// Without --format, the result has the format that its file's name ends in, if there is that
/// choice.
void take_format_from_name(const option& format, arguments& result) {
  if (!result.has("output")) return;
  std::filesystem::path name = boost::to_lower_copy(result.text("output"));
  if (name.extension() == ".gz" || name.extension() == ".bgz") name = name.stem();
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> formats{
      {{".bed", "bed"},
       {".gff", "gff3"},
       {".gff3", "gff3"},
       {".sam", "sam"},
       {".fa", "fasta"},
       {".fna", "fasta"},
       {".ffn", "fasta"},
       {".fasta", "fasta"}}};
  for (const auto& [ending, choice] : formats) {
    if (name.extension() == ending && is_choice(format, choice)) result.defaults["format"] = choice;
  }
}

}  // namespace

arguments parse(const command& chosen, const std::vector<std::string>& words) {
  const options all = chosen.own_options + common_options();
  const po::options_description description = describe_options(all);
  arguments result;
  result.command = chosen.name;
  try {
    // Abbreviations would break scripts whenever an option is added.
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(words).options(description).style(style).run();
    for (const po::option& word : parsed.options) {
      const std::string value = word.value.empty() ? "" : word.value.front();
      // In `-o --shores`, the value was forgotten. `--output=--shores` is one word.
      if (word.original_tokens.size() > 1 && is_an_option(value, all)) {
        throw usage_error("--{} needs a value, but the option {} follows it", word.string_key,
                          value);
      }
      (word.string_key.empty() ? result.inputs : result.given[word.string_key]).push_back(value);
    }
  } catch (const po::error& failure) {
    throw usage_error("{}", failure.what());
  }
  for (const option& each : all) {
    const std::string_view name = each.long_name();
    check(each, name, result.texts(name));
    if (!each.fallback.empty()) result.defaults.emplace(name, each.fallback);
    if (name == "format") take_format_from_name(each, result);
  }
  return result;
}

std::string advice(const command& chosen, remedy way_out) {
  std::string name(way_out.setting);
  std::ranges::replace(name, '_', '-');
  if (std::ranges::count(chosen.own_options + common_options(), name, &option::long_name) == 0)
    return {};
  if (way_out.effect.empty()) return fmt::format(" (--{})", name);
  return fmt::format("; --{} {}", name, way_out.effect);
}

std::string help(const command& chosen) {
  std::ostringstream table;
  table << describe_options(chosen.own_options + common_options());
  return fmt::format("Usage: dnadice {} {}\n\n{}.\n{}\n\n{}\nExample:\n  {}\n", chosen.name,
                     chosen.usage, chosen.summary, chosen.details, table.str(), chosen.example);
}

std::string overview() {
  std::string text = "Usage: dnadice COMMAND [options] INPUT...\n\nCommands:\n";
  for (const auto& [name, each] : commands())
    text += fmt::format("  {:12}{}\n", name, each.summary);
  return text + "\n'dnadice COMMAND --help' gives a command's options and an example.\n";
}

}  // namespace dnadice::cli
