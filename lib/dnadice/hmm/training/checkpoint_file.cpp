#include "dnadice/hmm/training/checkpoint_file.hpp"

#include <fmt/core.h>

#include "dnadice/hmm/model_io.hpp"
#include "dnadice/support/checksum.hpp"

namespace dnadice::hmm {

std::uint64_t genome_checksum(const genome& source) {
  const std::uint64_t size = source.bases.size();
  std::vector<std::uint64_t> rest;
  for (std::uint64_t index = size - size % 4; index < size; ++index)
    rest.push_back(source.bases[index]);
  for (const contig& chain : source.contigs) rest.push_back(chain.length);
  const std::uint64_t sum = checksum(std::as_bytes(std::span(source.bases.data(), size / 4)),
                                     checksum(std::as_bytes(std::span(rest))));
  return checksum(std::as_bytes(std::span(source.ambiguous)), sum);
}

std::string checkpoint_text(const std::vector<training_run>& runs, std::uint64_t job) {
  std::string text = fmt::format("format = 1\nkind = \"checkpoint\"\njob = \"{:016x}\"\n", job);
  for (const training_run& run : runs) {
    text += fmt::format("\n[[run]]\nconverged = {}\nobjectives = {}\nstart = {}\nfitted = {}\n",
                        run.converged, toml_array(run.objectives), toml_string(to_toml(run.start)),
                        toml_string(to_toml(run.fitted)));
  }
  return text;
}

std::vector<training_run> read_checkpoint(const model_value& file, std::uint64_t job) {
  if (file["kind"].text() != "checkpoint") file["kind"].fail("expected \"checkpoint\"");
  if (file["job"].text() != fmt::format("{:016x}", job)) {
    file["job"].fail(
        "this is the checkpoint of other inputs or options; leave out --resume to start afresh");
  }
  const auto model_in = [](const model_value& text) {
    return read_model(model_value::parse(text.text(), "the checkpoint's model"));
  };
  std::vector<training_run> runs;
  for (const model_value& saved : file["run"].items()) {
    training_run& run = runs.emplace_back(training_run{
        model_in(saved["start"]), model_in(saved["fitted"]), {}, saved["converged"].flag()});
    for (const model_value& objective : saved["objectives"].items())
      run.objectives.push_back(objective.number());
  }
  return runs;
}

}  // namespace dnadice::hmm
