#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "dnadice/sequence/genome.hpp"
#include "dnadice/sequence/intervals/region.hpp"

namespace dnadice {

class input_file;

/// A record's name has at most this many bytes. Its description may have any length.
inline constexpr std::size_t longest_name = 65535;

struct read_options {
  /// If there are any, only these parts are read, each as a record that keeps its name and its
  /// coordinates. They come in the order of the input, and by start within a record.
  std::vector<region> regions = {};
  /// Whether regions that share bases become one, so that no base is reported or counted twice.
  bool merge_overlaps = true;
  /// Whether lower-case letters are gaps.
  bool skip_masked = false;
  /// Whether a name that occurs twice among all the inputs is an error.
  bool unique_names = true;
  /// Whether to fill `genome::dashes`, for `aligned_letters`.
  bool keep_dashes = false;
  /// Whether records come in the order of `regions` instead. They then make a single batch.
  bool order_as_asked = false;
  /// Whether every record is a ring, and not only those that their file marks as one.
  bool circular = false;
  /// Any other than DNA is read from FASTA, or from text without a header, into `genome::symbols`.
  dnadice::alphabet alphabet = {};
};

/// Reads files of sequence or of alignments, in any known format, plain or gzipped, as one genome.
/// `-` is standard input.
genome read_genome(const std::vector<std::string>& inputs, const read_options& options = {});

/// Reads the same records in batches, each closed by the record that takes it past a few million
/// bases. `visit` is called in order, on the calling thread, and may move from its batch. If more
/// threads are allowed, one of them reads the next batch meanwhile.
void stream_genome(const std::vector<std::string>& inputs, const read_options& options,
                   const std::function<void(genome&)>& visit);
/// The same for an input that is open, and has at most been peeked at.
void stream_genome(input_file& input, const read_options& options,
                   const std::function<void(genome&)>& visit);

/// Whether an input that begins with `head` is in one of the formats of sequence. Without a header
/// it must be all letters, so that a table is not taken for it.
bool looks_like_sequence(std::string_view head);

}  // namespace dnadice
