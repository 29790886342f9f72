#include "cli/manual.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"

namespace dnadice::cli {
namespace {

/// Text as one line of roff, in which hyphens and quotes stay as they are typed.
std::string roff(std::string_view text) {
  static const std::map<char, std::string_view> escapes{
      {'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'"', "\\(dq"},
      {'^', "\\(ha"}, {'~', "\\(ti"}, {'\n', " "}};
  std::string line = "\\&";
  for (const char each : text)
    line += escapes.contains(each) ? escapes.at(each) : std::string_view(&each, 1);
  return line;
}

/// "-o" and "--output", with `separator` between them.
std::string spellings(const option& each, std::string_view separator) {
  const std::string_view name = each.long_name();
  if (name == each.name) return fmt::format("--{}", name);
  return fmt::format("-{}{}--{}", each.name.back(), separator, name);
}

std::string man_options(const options& all) {
  std::string text;
  for (const option& each : all) {
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(spellings(each, ", ")),
                        roff(each.value), roff(each.description()));
  }
  return text;
}

/// Sets `words` to the command's options, or to what the option before may be given as.
std::string completion_case(const command& chosen) {
  std::string text = fmt::format("    {})\n      case $previous in\n", chosen.name);
  std::string all;
  for (const option& each : chosen.own_options + common_options()) {
    all += fmt::format(" --{}", each.long_name());
    if (each.value.empty()) continue;
    std::string choices(each.has_choices() ? each.value : "");
    std::ranges::replace(choices, '|', ' ');
    text += fmt::format("        {}) {} ;;\n", spellings(each, "|"),
                        each.names_a_file() ? "return" : fmt::format("words='{}'", choices));
  }
  return text +
         fmt::format("        *) [[ $current == -* ]] || return; words='{}' ;;\n      esac ;;\n",
                     all.substr(1));
}

}  // namespace

std::string man_page() {
  std::string text = fmt::format(R"(.TH DNADICE 1 "" "dnadice {}"
.ad l
.nh
.SH NAME
dnadice \- hidden Markov models, parametric alignment and exact likelihoods for DNA
.SH SYNOPSIS
.B dnadice
.IR COMMAND " [" options "] " INPUT ...
.SH DESCRIPTION
Sequence may be FASTA, FASTQ, GenBank or 2bit, plain or gzipped, and
.B \-
is standard input.
Results go to standard output, and messages to standard error.
.SH OPTIONS OF EVERY COMMAND
{}.SH COMMANDS
)",
                                 DNADICE_VERSION, man_options(common_options()));
  for (const auto& [name, each] : commands()) {
    text += fmt::format(".SS dnadice {} {}\n{}.\n{}\n{}.PP\nExample:\n.IP\n.EX\n{}\n.EE\n", name,
                        roff(each.usage), roff(each.summary), roff(each.details),
                        man_options(each.own_options), roff(each.example));
  }
  return text + R"(.SH EXIT STATUS
0 when done, 1 for bad data or failed input or output, 2 for bad usage.
.SH SEE ALSO
The manual, which is installed in
.IR share/doc/dnadice .
)";
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const auto& [name, each] : commands()) {
    names += fmt::format("{} ", name);
    cases += completion_case(each);
  }
  return fmt::format(R"sh(# Returning with no reply leaves bash to complete the name of a file.
_dnadice() {{
  local current=$2 previous=$3 words=
  # bash makes three words of --format=bed.
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else case ${{COMP_WORDS[1]}} in
{}  esac; fi
  compopt +o default 2>/dev/null
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _dnadice dnadice
)sh",
                     names, cases);
}

}  // namespace dnadice::cli
