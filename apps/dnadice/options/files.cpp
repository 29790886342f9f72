#include "options/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <set>

#include "cli/messages.hpp"
#include "dnadice/sequence/intervals/interval_file.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::cli {
namespace {

std::optional<struct stat> status_of(const std::string& path, int standard_stream) {
  struct stat status{};
  const int failed = path == "-" ? fstat(standard_stream, &status) : stat(path.c_str(), &status);
  return failed == 0 ? std::optional(status) : std::nullopt;
}

/// Whether an option's value is a file's name. `--format bed -o bed` is no clash.
bool names_a_file(std::string_view name) {
  for (const auto& [command_name, each] : commands()) {
    for (const option& known : each.own_options + common_options()) {
      if (known.long_name() == name && known.names_a_file()) return true;
    }
  }
  return false;
}

void refuse_overwriting_input(const arguments& given, std::string_view option,
                              const std::string& path) {
  const std::optional<struct stat> written = status_of(path, STDOUT_FILENO);
  if (!written || !S_ISREG(written->st_mode)) return;
  const auto refuse = [&](const std::string& other, std::string_view role) {
    const std::optional<struct stat> read = status_of(other, STDIN_FILENO);
    if (!read || read->st_dev != written->st_dev || read->st_ino != written->st_ino) return;
    throw error("{}: the output is also {}; write the result to another file",
                path == "-" ? display_name(other) : path, role);
  };
  for (const std::string& input : given.inputs) refuse(input, "an input");
  for (const auto& [name, values] : given.given) {
    if (name == option || !names_a_file(name)) continue;
    for (const std::string& value : values) refuse(value, fmt::format("the file of --{}", name));
  }
}

/// The same for all names of one file or pipe, whether or not it exists yet. Devices have none.
std::optional<std::string> output_place(const std::string& path) {
  const std::optional<struct stat> status = status_of(path, STDOUT_FILENO);
  if (status && S_ISCHR(status->st_mode)) return std::nullopt;
  if (status) return fmt::format("{}:{}", status->st_dev, status->st_ino);
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

void refuse_second_use(const std::string& path) {
  static std::set<std::string> opened;
  const std::optional<std::string> place = output_place(path);
  if (place && !opened.insert(*place).second) {
    throw error("{}: two outputs would be written here; give each its own file",
                path == "-" ? "standard output" : path);
  }
}

/// Whether a value of --region is a file. `chr20` and `NC_000020.11` are records even if files are
/// so named, as results and downloads often are.
bool names_interval_file(const std::string& text) {
  const std::string_view plain =
      std::string_view(text).substr(0, text.size() - (text.ends_with(".gz") ? 3 : 0));
  for (const std::string_view known : {".bed", ".gff", ".gff3", ".gtf"}) {
    if (plain.ends_with(known)) return true;
  }
  const std::string extension = std::filesystem::path(text).extension();
  const bool like_path = text.find('/') != std::string::npos ||
                         extension.find_first_not_of(".0123456789") != std::string::npos;
  std::error_code ignored;
  const auto status = std::filesystem::status(text, ignored);
  return like_path && exists(status) && !is_directory(status);
}

/// An empty result would otherwise look like a finding.
void note_if_all_masked(const arguments& given, bool has_bases) {
  if (given.has("skip-masked") && !has_bases)
    note("--skip-masked left no bases; is the input all in lower case, as GenBank is?");
}

void clean_up_and_die(int signal) {
  output::remove_unfinished_outputs();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void clean_up_at_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU,
                           SIGVTALRM, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
    // What nohup ignores stays ignored.
    struct sigaction old{};
    sigaction(signal, nullptr, &old);
    if (old.sa_handler == SIG_DFL) std::signal(signal, clean_up_and_die);
  }
  std::signal(SIGPIPE, clean_up_and_die);  // `| head` ends the run without a word.
  std::signal(SIGXFSZ, SIG_IGN);           // A file size limit becomes an ordinary write error.
}

}  // namespace

options genome_options() {
  return {{"region,r",
           "REGION",
           "read only NAME, NAME:FROM-TO (from 1, inclusive) or a file of intervals; may repeat",
           {},
           true},
          {"regions,R",
           "FILE",
           "read only the intervals of this BED, GFF3, GTF or UCSC table",
           {},
           true},
          {"feature", "TYPE,...", "take only features of these types from GFF3 and GTF, as in CDS"},
          {"circular", "", "treat every record as a ring, not only those that are marked so"},
          {"skip-masked", "", "treat lower-case (repeat-masked) letters as gaps"}};
}

std::vector<region> read_intervals(const arguments& given, const std::string& path) {
  return dnadice::read_intervals(path, given.list("feature"));
}

read_options reading_options(const arguments& given, const alphabet& symbols) {
  read_options chosen{.skip_masked = given.has("skip-masked"),
                      .circular = given.has("circular"),
                      .alphabet = symbols};
  std::vector<std::string> files = given.texts("regions");
  for (const std::string& text : given.texts("region")) {
    if (names_interval_file(text)) {
      files.push_back(text);
    } else {
      chosen.regions.push_back(parse_region(text));
    }
  }
  if (files.empty() && !given.has("labels") && !given.has("exclude"))
    given.forbid({"feature"}, "without a file of intervals");
  for (const std::string& path : files) {
    const std::vector<region> listed = read_intervals(given, path);
    // No regions at all would mean the whole genome.
    if (listed.empty()) throw error("{}: this BED file holds no regions", display_name(path));
    chosen.regions.insert(chosen.regions.end(), listed.begin(), listed.end());
  }
  return chosen;
}

const std::vector<std::string>& input_paths(const arguments& given) {
  if (given.inputs.empty()) throw usage_error("no input given; '-' is standard input");
  for (const std::string& path : given.inputs) {
    // Opening gives the cause. A pipe that is there is left alone, since it opens only once.
    if (path != "-" && access(path.c_str(), R_OK) != 0) const raw_file missing(path);
  }
  return given.inputs;
}

genome read_inputs(const arguments& given, const alphabet& symbols) {
  genome all = read_genome(input_paths(given), reading_options(given, symbols));
  note_if_all_masked(given, !all.contigs.empty());
  return all;
}

void stream_inputs(const arguments& given, const std::function<void(genome&)>& visit,
                   const alphabet& symbols) {
  bool has_bases = false;
  stream_genome(input_paths(given), reading_options(given, symbols), [&](genome& batch) {
    has_bases = has_bases || !batch.contigs.empty();
    visit(batch);
  });
  note_if_all_masked(given, has_bases);
}

output::output_file open_output(const arguments& given, std::string_view option) {
  const std::string path = given.has(option) ? given.text(option) : "-";
  refuse_overwriting_input(given, option, path);
  refuse_second_use(path);
  clean_up_at_signals();
  return output::output_file(path);
}

std::optional<output::output_file> open_optional_output(const arguments& given,
                                                        std::string_view option) {
  if (!given.has(option)) return std::nullopt;
  return open_output(given, option);
}

}  // namespace dnadice::cli
