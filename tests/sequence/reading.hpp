#pragma once

// What the tests and the fuzzers of the readers share.

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "dnadice/sequence/formats/formats.hpp"
#include "dnadice/sequence/intervals/interval_file.hpp"

namespace dnadice::testing {

/// Serves `bytes` in blocks of random sizes up to `largest`. Each is an allocation of its own, so
/// that a sanitizer sees a read past its end or after its time.
inline block_source in_blocks(std::string_view bytes, std::size_t largest, unsigned seed = 1) {
  return [=, random = std::minstd_rand(seed), block = std::vector<char>()]() mutable {
    const std::string_view part = bytes.substr(0, 1 + random() % largest);
    bytes.remove_prefix(part.size());
    block = std::vector<char>(part.begin(), part.end());
    return std::string_view(block.data(), block.size());
  };
}

inline block_source in_one_block(std::string_view bytes) {
  return [bytes]() mutable { return std::exchange(bytes, {}); };
}

inline genome parse(void (*parser)(const block_source&, record_sink&), const block_source& blocks,
                    const read_options& options = {}) {
  record_sink sink(options);
  sink.begin_input("in.fa");
  parser(blocks, sink);
  sink.end_input();
  return sink.finish();
}

/// All that a genome means, as "name:start=ACGT___N": a gap is shown as underscores.
inline std::string spelled(const genome& sequences) {
  std::string all;
  for (std::size_t index = 0; index < sequences.records.size(); ++index) {
    const record& each = sequences.records[index];
    std::string text(each.length, '_');
    for (const contig& part : contigs_of(sequences, index)) {
      text.replace(part.start - each.start, part.length,
                   letters(sequences, index, part.start, part.start + part.length));
    }
    all += fmt::format("{}{}:{}={}", index == 0 ? "" : " ", each.name, each.start, text);
  }
  return all;
}

class scratch_folder {
 public:
  scratch_folder() : path_(std::filesystem::temp_directory_path() / "dnadice-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("no scratch folder");
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string operator/(std::string_view name) const { return fmt::format("{}/{}", path_, name); }
  std::string write(std::string_view name, std::string_view bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

 private:
  std::string path_;
};

/// The genome in `bytes`, or the error after "error: ", without the folder's name.
inline std::string outcome_of(std::string_view bytes, const read_options& options = {}) {
  static const scratch_folder folder;
  try {
    return spelled(read_genome({folder.write("in", bytes)}, options));
  } catch (const error& failure) {
    return "error: " + std::string(failure.what()).substr((folder / "").size());
  }
}

inline std::string random_bases(std::size_t count, std::mt19937& random) {
  std::string text(count, 'A');
  for (char& base : text) base = "ACGT"[random() % 4];
  return text;
}

inline std::string fasta_record(std::string_view name, std::string_view text,
                                std::string_view line_end = "\n") {
  std::string record = fmt::format(">{}{}", name, line_end);
  for (std::size_t at = 0; at < text.size(); at += 60)
    record.append(text.substr(at, 60)) += line_end;
  return record;
}

}  // namespace dnadice::testing
