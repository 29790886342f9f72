#include "dnadice/output/gff3.hpp"

#include <cctype>

namespace dnadice::output {
namespace {

// The two sets are those of the GFF3 specification, version 1.26.

bool plain_in_seqid(unsigned char byte) {
  return (byte < 128 && std::isalnum(byte) != 0) ||
         std::string_view(".:^*$@!+_?-|").find(static_cast<char>(byte)) != std::string_view::npos;
}

bool plain_in_value(unsigned char byte) {
  return byte >= ' ' && byte != 127 &&
         std::string_view("%;=&,").find(static_cast<char>(byte)) == std::string_view::npos;
}

std::string percent_encoded(std::string_view text, bool (*plain)(unsigned char)) {
  std::string encoded;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    if (plain(byte)) {
      encoded += each;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace

void write_gff3_header(output_file& out) { out.write("##gff-version 3\n"); }

void write_gff3_extent(output_file& out, std::string_view record, std::uint64_t length) {
  out.print("##sequence-region {} 1 {}\n", percent_encoded(record, plain_in_seqid), length);
}

void write_gff3(output_file& out, const gff3_feature& feature) {
  out.print(
      "{}\tdnadice\t{}\t{}\t{}\t{}\t{}\t{}\t", percent_encoded(feature.record, plain_in_seqid),
      percent_encoded(feature.type, plain_in_value), feature.start + 1, feature.end,
      feature.score ? fmt::format("{:.6g}", *feature.score) : ".", feature.strand, feature.phase);
  std::string_view separator;
  for (const auto& [tag, value] : feature.attributes) {
    out.print("{}{}={}", std::exchange(separator, ";"), tag,
              percent_encoded(value, plain_in_value));
  }
  out.write(feature.attributes.empty() ? ".\n" : "\n");
}

}  // namespace dnadice::output
