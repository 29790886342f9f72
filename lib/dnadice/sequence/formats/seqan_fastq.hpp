#pragma once

// SeqAn3's reader of FASTQ, behind a plain function: its I/O headers are slow to compile, and from
// version 3.4 need C++23.

#include <istream>
#include <stdexcept>
#include <string>

namespace dnadice {

struct malformed_record : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads one record, and appends its letters to `letters` as it goes. Throws `malformed_record`.
void read_fastq_record(std::istream& stream, std::string& letters);

}  // namespace dnadice
