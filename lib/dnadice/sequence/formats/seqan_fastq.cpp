#include "dnadice/sequence/formats/seqan_fastq.hpp"

// Clang cannot parse the I/O of SeqAn3 3.2, so clang-tidy is shown none of this file.
#ifndef __clang_analyzer__

#include <seqan3/io/sequence_file/format_fastq.hpp>

namespace dnadice {
namespace {

/// Using a format directly spares `sequence_file_input`'s second guess at format and compression.
struct fastq_reader : seqan3::format_fastq {
  void read(std::istream& stream, std::string& letters) {
    std::streampos position;
    try {
      read_sequence_record(stream, seqan3::sequence_file_input_options<char>(), position, letters,
                           std::ignore, std::ignore);
    } catch (const seqan3::parse_error& failure) {
      // Only some releases notice qualities that are left over, so that is for the caller.
      if (!std::string_view(failure.what()).ends_with("longer than sequence."))
        throw malformed_record(failure.what());
    } catch (const seqan3::unexpected_end_of_input&) {
      throw malformed_record("the input ends inside it, so the file is truncated");
    }
  }
};

}  // namespace

void read_fastq_record(std::istream& stream, std::string& letters) {
  fastq_reader().read(stream, letters);
}

}  // namespace dnadice

#endif
