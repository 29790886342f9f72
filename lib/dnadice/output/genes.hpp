#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "dnadice/genes/genes.hpp"
#include "dnadice/output/output_file.hpp"

namespace dnadice::output {

enum class gene_format : std::uint8_t { gff3, bed, proteins, coding_sequences };

/// Names the genes of one genome after another. The third gene of the record `a` is `a_3`.
class gene_names {
 public:
  std::vector<std::string> operator()(const genome& source, std::span<const genes::gene> found);

 private:
  std::map<std::string, std::size_t> named_;
};

/// Writes the genes of one genome after another.
class gene_writer {
 public:
  gene_writer(output_file& out, gene_format format);
  void write(const genome& source, std::span<const genes::gene> found, genes::genetic_code code);

 private:
  output_file& out_;
  gene_format format_;
  gene_names names_;
};

}  // namespace dnadice::output
