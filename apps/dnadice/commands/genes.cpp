#include "dnadice/output/genes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <memory>

#include "cli/messages.hpp"
#include "dnadice/hmm/model_io.hpp"
#include "dnadice/output/report/tracks/as_segments.hpp"
#include "dnadice/output/report/tracks/track_picture.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/parallel.hpp"
#include "options/files.hpp"
#include "options/pictures.hpp"

namespace dnadice::cli {
namespace {

struct annotated_genome {
  genome source;
  hmm::model model;
  std::vector<genes::gene> found;
};

constexpr std::array<std::string_view, 6> gene_output_options{"output",     "proteins", "fasta",
                                                              "save-model", "report",   "plot"};

/// The files that some arguments name. They take one genome after another.
class gene_files {
 public:
  gene_files(const arguments& given, bool with_main)
      : model_(open_optional_output(given, "save-model")), pictures_(given) {
    using enum output::gene_format;
    if (with_main) open(open_output(given), given.text("format") == "bed" ? bed : gff3);
    if (given.has("proteins")) open(open_output(given, "proteins"), proteins);
    if (given.has("fasta")) open(open_output(given, "fasta"), coding_sequences);
  }

  void write(const std::string& input, const annotated_genome& done) {
    if (!writers_.empty()) refuse_known_records(input, done.source);
    const genes::genetic_code code = genes::code_of(done.model);
    for (output::gene_writer& writer : writers_) writer.write(done.source, done.found, code);
    if (model_) model_->write(hmm::to_toml(done.model));
    if (pictures_.wanted())
      tracks_.add(done.source, output::report::as_segments(done.found),
                  names_(done.source, done.found));
  }

  void commit() {
    for (output::output_file& file : files_) file.finish();
    if (model_) model_->finish();
    pictures_.commit(
        [&] { return output::report::draw_tracks(tracks_, "Genes", pictures_.with_page()); });
    for (output::output_file& file : files_) file.commit();
    if (model_) model_->commit();
  }

 private:
  void refuse_known_records(const std::string& input, const genome& source) {
    for (const record& each : source.records) {
      const auto known = input_of_record_.find(each.name);
      if (known == input_of_record_.end()) continue;
      throw error(
          "{} and {} both have a record '{}'; put {{}} in the outputs' names, to give each "
          "genome its own",
          known->second, input, each.name);
    }
    for (const record& each : source.records) input_of_record_.emplace(each.name, input);
  }

  void open(output::output_file file, output::gene_format format) {
    writers_.emplace_back(files_.emplace_back(std::move(file)), format);
  }

  std::list<output::output_file> files_;
  std::vector<output::gene_writer> writers_;
  std::optional<output::output_file> model_;
  picture_files pictures_;
  output::report::genome_tracks tracks_{output::report::gene_tracks()};
  output::gene_names names_;
  std::map<std::string, std::string> input_of_record_;
};

bool is_per_genome(const arguments& given, std::string_view option) {
  return given.has(option) && given.text(option).find("{}") != std::string::npos;
}

/// Whether several genomes share no file, so that one may fail without harm to the others.
bool are_independent(const arguments& given) {
  return given.inputs.size() > 1 && is_per_genome(given, "output") &&
         std::ranges::all_of(gene_output_options, [&](std::string_view option) {
           return !given.has(option) || is_per_genome(given, option);
         });
}

std::string genome_name(const std::filesystem::path& input) {
  const bool compressed = input.extension() == ".gz" || input.extension() == ".bgz";
  return (compressed ? input.stem() : input).stem();
}

void refuse_shared_files(const arguments& given) {
  if (given.inputs.size() > 1 && given.has("save-model") && !is_per_genome(given, "save-model"))
    throw usage_error("each genome has its own model, so put {{}} in the name of --save-model");
  const auto per_genome = [&](std::string_view option) { return is_per_genome(given, option); };
  if (std::ranges::none_of(gene_output_options, per_genome)) return;
  std::map<std::string, std::string> input_of_name;
  for (const std::string& input : given.inputs) {
    const auto [known, is_new] = input_of_name.emplace(genome_name(input), input);
    if (is_new) continue;
    throw usage_error("{{}} would be '{}' for both {} and {}; rename one", known->first,
                      known->second, input);
  }
}

/// The arguments with only the outputs that all genomes share, or only those of one `input`.
arguments with_outputs_of(arguments given, const std::optional<std::string>& input) {
  for (const std::string_view option : gene_output_options) {
    if (is_per_genome(given, option) != input.has_value()) {
      given.given.erase(std::string(option));
    } else if (input) {
      std::string& path = given.given[std::string(option)].back();
      const std::string stem = genome_name(*input);
      for (std::size_t at = 0; (at = path.find("{}", at)) != std::string::npos; at += stem.size())
        path.replace(at, 2, stem);
    }
  }
  if (input) given.inputs = {*input};
  return given;
}

void run_genes(const arguments& given) {
  const std::vector<std::string>& inputs = input_paths(given);
  refuse_shared_files(given);
  const hmm::model start = hmm::load_model(given.text("model"));
  const genes::genetic_code usual = genes::code_of(start);
  std::optional<genes::genetic_code> code;
  if (given.has("table")) code = genes::code_of_table(given.integer("table", 1));
  const double threshold = given.number("threshold", 0, 1);
  const read_options reading = reading_options(given);

  gene_files shared(with_outputs_of(given, std::nullopt), !is_per_genome(given, "output"));
  const auto annotate = [&](const std::string& input) {
    genome source = read_genome({input}, reading);
    try {
      hmm::model fitted = genes::self_train(source, start, code);
      std::vector<genes::gene> found = genes::find_genes(fitted, source, threshold);
      return annotated_genome{std::move(source), std::move(fitted), std::move(found)};
    } catch (const error& failure) {
      throw error(failure.advice(), "{}: {}", display_name(input), failure.what());
    }
  };
  std::vector<std::string> failures;
  parallel_in_order(inputs.size(), [&](std::size_t k) -> std::function<void()> {
    std::shared_ptr<annotated_genome> done;
    try {
      done = std::make_shared<annotated_genome>(annotate(inputs[k]));
    } catch (const error& failure) {
      if (!are_independent(given)) throw;
      return [&failures, why = std::string(failure.what())] { failures.push_back(why); };
    }
    return [&, k, done] {
      const std::string name = display_name(inputs[k]);
      if (!code && genes::code_of(done->model) != usual)
        note(fmt::format("{}: TGA is common within its genes, so it is read by table 4", name));
      shared.write(name, *done);
      gene_files own(with_outputs_of(given, inputs[k]), is_per_genome(given, "output"));
      own.write(name, *done);
      own.commit();
      show_progress(fmt::format("{} of {} genomes", k + 1, inputs.size()));
    };
  });
  shared.commit();
  if (failures.empty()) return;
  throw error("{} of {} genomes failed, and the others are written:\n{}", failures.size(),
              inputs.size(), fmt::join(failures, "\n"));
}

const registration genes_command({
    .name = "genes",
    .usage = "GENOME...",
    .summary = "Find the protein-coding genes of bacteria, archaea and phages",
    .details =
        "Each file is one genome, which trains its own model. Writes GFF3, or BED6 with the "
        "confidence\n(0 to 1000) as the score. Genes include their stop codon. In the name of any "
        "output, {} stands\nfor the genome's, and gives each a file of its own.",
    .example = "dnadice genes genome.fa.gz -o genes.gff3 --proteins proteins.faa",
    .own_options =
        options{
            {"format", "gff3|bed", "format of the result", "gff3"},
            {"proteins", "FILE", "write the proteins here, as FASTA"},
            {"fasta", "FILE", "write the coding sequences here"},
            {"table", "N", "the genetic code, 11 or 4 (default: the one that fits the genome)"},
            {"threshold", "P", "keep the genes with at least this confidence", "0.25"},
            {"model,m", "MODEL", "a gene model; one that was saved is not trained again", "genes"},
            {"save-model", "FILE", "write the trained model here"}} +
        picture_options() + genome_options(),
    .run = run_genes,
});

}  // namespace
}  // namespace dnadice::cli
