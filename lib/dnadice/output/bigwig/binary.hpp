// The parts that a bigWig file is made of: numbers, trees, and indexed blocks.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "dnadice/output/output_file.hpp"

namespace dnadice::output::bigwig {

/// Appends numbers as this machine holds them. Readers tell the byte order from the first.
void put(std::string& bytes, const auto&... numbers) {
  (bytes.append(std::bit_cast<std::array<char, sizeof numbers>>(numbers).data(), sizeof numbers),
   ...);
}

struct chromosome {
  std::string name;
  std::uint32_t size;
};

/// The B+ tree of names, to stand at `offset`. A chromosome's number is its index here.
std::string chromosome_tree(const std::vector<chromosome>& chromosomes, std::uint64_t offset);

struct interval {
  std::uint32_t chromosome;
  std::uint32_t start;
  std::uint32_t end;
};

/// Compressed blocks, each within one chromosome, and then the R tree that finds them.
class indexed_blocks {
 public:
  static constexpr std::uint32_t items_per_block = 1024;

  indexed_blocks();
  void add(interval covered, std::string bytes);

  std::uint64_t count() const { return blocks_.size(); }
  std::uint64_t data_size() const { return size_; }
  /// For blocks that stand at `offset`, with the index right after them.
  std::string index(std::uint64_t offset) const;
  void write_data(output_file& out) const;

 private:
  struct block {
    interval covered;
    std::uint64_t offset;
    std::uint64_t size;
  };

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_;
  std::vector<block> blocks_;
  std::uint64_t size_ = 0;
};

}  // namespace dnadice::output::bigwig
