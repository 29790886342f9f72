#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "dnadice/output/output_file.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice::output {

/// Whether a file's name ends in .bw or .bigWig, in any case.
bool names_bigwig(std::string_view path);

/// Writes a track as bigWig (Kent, Zweig, Barber, Hinrichs and Karolchik 2010). The file begins
/// with what is known last, so its values wait in temporary files until `finish`.
class bigwig_writer {
 public:
  /// No interval may cross a multiple of `bin`.
  bigwig_writer(output_file& out, std::uint64_t bin);
  ~bigwig_writer();

  /// Intervals come in order, with those of one record together.
  void add(const record& own, std::uint64_t start, std::uint64_t end, double value);
  void finish();

 private:
  class track;
  std::unique_ptr<track> track_;
};

}  // namespace dnadice::output
