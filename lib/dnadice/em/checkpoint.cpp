#include "dnadice/em/checkpoint.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dnadice/support/checksum.hpp"

namespace dnadice::em {
namespace {

std::vector<double> numbers_of(const model_value& array) {
  std::vector<double> numbers;
  for (const model_value& item : array.items()) numbers.push_back(item.number());
  return numbers;
}

}  // namespace

std::uint64_t job_checksum(const search_options& settings, std::uint64_t inputs) {
  const training_options& own = settings.training;
  return checksum(fmt::format("{} {} {} {} {} {} {} {} {}", name_of(own.method), own.tolerance,
                              own.pseudocount, own.anchor, own.freeze, own.symmetric,
                              settings.restarts, settings.seed, settings.hold_out),
                  inputs);
}

std::string checkpoint_text(std::span<const run> runs, std::uint64_t job) {
  std::string text = fmt::format("format = 2\nkind = \"checkpoint\"\njob = \"{:016x}\"\n", job);
  for (const run& each : runs) {
    text += fmt::format(
        "\n[[run]]\nmodel = {}\nconverged = {}\nobjective = {}\nobjectives = {}\nfitted = {}\n",
        each.contender, each.converged, toml_number(each.objective), toml_array(each.objectives),
        toml_array(each.best));
  }
  return text;
}

std::vector<run> read_checkpoint(const model_value& file, std::span<const run> planned,
                                 std::uint64_t job) {
  if (file["kind"].text() != "checkpoint") file["kind"].fail("expected \"checkpoint\"");
  if (file["job"].text() != fmt::format("{:016x}", job))
    file["job"].fail("this is the checkpoint of other inputs or options; start afresh without it");
  std::vector<run> runs;
  for (const model_value& saved : file["run"].items()) {
    const std::size_t model =
        saved["model"].integer(0, static_cast<std::int64_t>(planned.back().contender));
    const run& like = runs.size() < planned.size()
                          ? planned[runs.size()]
                          : *std::ranges::find(planned, model, &run::contender);
    runs.push_back({{numbers_of(saved["fitted"]), numbers_of(saved["objectives"]),
                     saved["converged"].flag(), saved["objective"].number()},
                    like.contender,
                    like.size});
    if (runs.back().best.size() != like.best.size())
      saved["fitted"].fail("these parameters do not fit the model");
  }
  if (runs.size() < planned.size()) file["run"].fail("the checkpoint is cut short");
  return runs;
}

}  // namespace dnadice::em
