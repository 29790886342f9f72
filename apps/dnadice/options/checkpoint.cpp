#include "options/checkpoint.hpp"

#include <filesystem>
#include <set>

#include "cli/messages.hpp"
#include "dnadice/hmm/training/checkpoint_file.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"
#include "options/files.hpp"

namespace dnadice::cli {

options checkpoint_options() {
  return {{"checkpoint", "FILE",
           "save every iteration here (default: beside -o, once training has taken 5 s)"},
          {"resume", "", "go on from the checkpoint, if there is one"}};
}

checkpoint::checkpoint(const arguments& given) : given_(given) {
  namespace fs = std::filesystem;
  if (given.has("checkpoint")) {
    open_output(given, "checkpoint");
    path_ = given.text("checkpoint");
    if (path_ == "-") throw usage_error("--checkpoint takes a file");
  } else if (const std::string result = given.has("output") ? given.text("output") : "-";
             result != "-" && !result.starts_with("/dev/") && !fs::is_other(result)) {
    path_ = result + ".checkpoint";
  }
  if (given.has("resume") && path_.empty()) throw usage_error("--resume needs --checkpoint or -o");
}

std::vector<hmm::training_run> checkpoint::begin(std::vector<hmm::training_run> planned,
                                                 const genome& source) {
  const std::set<std::string_view> incidental{"checkpoint", "resume",     "output", "threads",
                                              "quiet",      "iterations", "report", "plot"};
  job_ = checksum(hmm::checkpoint_text(planned, hmm::genome_checksum(source)));
  for (const auto& [name, values] : given_.given) {
    for (const std::string& value : values)
      job_ = incidental.contains(name) ? job_ : checksum(value, checksum(name, job_));
  }
  first_save_ =
      std::chrono::steady_clock::now() + std::chrono::seconds(given_.has("checkpoint") ? 0 : 5);
  if (!given_.has("resume") || !std::filesystem::exists(path_)) return planned;
  std::vector<hmm::training_run> saved = hmm::read_checkpoint(model_value::open(path_), job_);
  if (saved.size() < planned.size()) throw error("{}: the checkpoint is cut short", path_);
  note(fmt::format("going on from {}", path_));
  is_ours_ = true;
  return saved;
}

void checkpoint::save(const std::vector<hmm::training_run>& runs) {
  if (path_.empty() || std::chrono::steady_clock::now() < first_save_) return;
  output::output_file file(path_);
  file.write(hmm::checkpoint_text(runs, job_));
  file.commit();
  is_ours_ = true;
}

void checkpoint::remove() const {
  if (is_ours_ && std::filesystem::is_regular_file(path_)) std::filesystem::remove(path_);
}

}  // namespace dnadice::cli
