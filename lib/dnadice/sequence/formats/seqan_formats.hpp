#pragma once

// SeqAn3's record readers, behind two plain functions: its I/O headers are slow to compile, and
// from version 3.4 need C++23. Each reads one record, appends its letters to `letters` as it goes,
// and throws `malformed_record`.

#include <istream>
#include <stdexcept>
#include <string>

namespace dnadice {

struct malformed_record : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void read_fastq_record(std::istream& stream, std::string& letters);
void read_genbank_record(std::istream& stream, std::string& letters);

}  // namespace dnadice
