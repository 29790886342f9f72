#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "dnadice/hmm/islands.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

enum class island_format : std::uint8_t { bed, gff3, fasta };

/// Writes batches of islands, and numbers them through.
class island_writer {
 public:
  /// With `shores`, each line also names the island that it belongs to.
  island_writer(output_file& out, island_format format, bool shores = false);
  void write(const genome& source, std::span<const hmm::island> islands);
  /// Those of the last batch.
  const std::vector<std::string>& names() const { return names_; }

 private:
  output_file& out_;
  island_format format_;
  bool shores_;
  std::array<std::size_t, 3> written_{};
  std::vector<std::string> names_;
};

}  // namespace dnadice::output
