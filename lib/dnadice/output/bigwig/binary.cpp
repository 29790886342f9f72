#include "dnadice/output/bigwig/binary.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <numeric>

#include "dnadice/support/error.hpp"

namespace dnadice::output::bigwig {
namespace {

std::uint32_t branching(std::size_t items) { return std::clamp<std::size_t>(items, 1, 256); }

/// The nodes of a tree that stands at `offset`, level by level from the root, each padded to its
/// full size. `key(bytes, first, last)` appends what leads to these items, in `key_size` bytes, and
/// `value(bytes, item)` what a leaf holds beside that.
std::string tree_nodes(std::size_t items, std::uint64_t offset, std::size_t key_size,
                       std::size_t value_size, const auto& key, const auto& value) {
  const std::size_t width = branching(items);
  std::size_t under_entry = 1;
  while (under_entry * width < items) under_entry *= width;
  const auto node_size = [&](bool leaf) {
    return 4 + width * (key_size + (leaf ? value_size : sizeof offset));
  };
  std::string bytes;
  for (bool leaf = false; !leaf; under_entry /= width) {
    leaf = under_entry == 1;
    const std::size_t entries = (items + under_entry - 1) / under_entry;
    const std::size_t nodes = std::max<std::size_t>(1, (entries + width - 1) / width);
    const std::uint64_t next_level = offset + bytes.size() + nodes * node_size(leaf);
    for (std::size_t first = 0; first < nodes * width; first += width) {
      const std::size_t node_end = bytes.size() + node_size(leaf);
      const std::size_t end = std::min(entries, first + width);
      put(bytes, static_cast<std::uint8_t>(leaf), std::uint8_t{0},
          static_cast<std::uint16_t>(end - first));
      for (std::size_t k = first; k < end; ++k) {
        key(bytes, k * under_entry, std::min(items, (k + 1) * under_entry) - 1);
        leaf ? value(bytes, k) : put(bytes, next_level + k * node_size(under_entry == width));
      }
      bytes.resize(node_end);
    }
  }
  return bytes;
}

std::string zlib_stream(std::string bytes) {
  std::string packed(2 * bytes.size() + 1024, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->level = 1;
  stream->next_in = reinterpret_cast<std::uint8_t*>(bytes.data());
  stream->avail_in = bytes.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK)
    throw error("cannot compress a bigWig block");
  packed.resize(stream->total_out);
  return packed;
}

[[noreturn]] void spool_failed() {
  throw error("cannot keep the bigWig's values in a temporary file: {}", std::strerror(errno));
}

}  // namespace

std::string chromosome_tree(const std::vector<chromosome>& chromosomes, std::uint64_t offset) {
  std::vector<std::uint32_t> sorted(chromosomes.size());
  std::iota(sorted.begin(), sorted.end(), 0);
  std::ranges::sort(sorted, {},
                    [&](std::uint32_t k) { return std::string_view(chromosomes[k].name); });
  std::uint32_t key_size = 1;
  for (const chromosome& each : chromosomes)
    key_size = std::max<std::uint32_t>(key_size, each.name.size());
  constexpr std::uint32_t magic = 0x78CA8C91;
  constexpr std::uint32_t value_size = 8;
  std::string header;
  put(header, magic, branching(sorted.size()), key_size, value_size, std::uint64_t{sorted.size()},
      std::uint64_t{0});
  return header + tree_nodes(
                      sorted.size(), offset + header.size(), key_size, value_size,
                      [&](std::string& bytes, std::size_t first, std::size_t) {
                        const std::string& name = chromosomes[sorted[first]].name;
                        bytes.append(name).append(key_size - name.size(), '\0');
                      },
                      [&](std::string& bytes, std::size_t k) {
                        put(bytes, sorted[k], chromosomes[sorted[k]].size);
                      });
}

indexed_blocks::indexed_blocks() : spool_(std::tmpfile(), std::fclose) {
  if (!spool_) spool_failed();
}

void indexed_blocks::add(interval covered, std::string bytes) {
  const std::string packed = zlib_stream(std::move(bytes));
  if (std::fwrite(packed.data(), 1, packed.size(), spool_.get()) != packed.size()) spool_failed();
  blocks_.push_back({covered, size_, packed.size()});
  size_ += packed.size();
}

std::string indexed_blocks::index(std::uint64_t offset) const {
  const auto extent = [&](std::string& bytes, std::size_t first, std::size_t last) {
    const interval from = blocks_.empty() ? interval{} : blocks_[first].covered;
    const interval to = blocks_.empty() ? interval{} : blocks_[last].covered;
    put(bytes, from.chromosome, from.start, to.chromosome, to.end);
  };
  constexpr std::uint32_t magic = 0x2468ACE0;
  std::string header;
  put(header, magic, branching(count()), count());
  extent(header, 0, count() - 1);
  put(header, offset + size_, items_per_block, std::uint32_t{0});
  return header + tree_nodes(count(), offset + size_ + header.size(), 16, 16, extent,
                             [&](std::string& bytes, std::size_t k) {
                               put(bytes, offset + blocks_[k].offset, blocks_[k].size);
                             });
}

void indexed_blocks::write_data(output_file& out) const {
  if (std::fseek(spool_.get(), 0, SEEK_SET) != 0) spool_failed();
  for (std::uint64_t left = size_; left > 0;) {
    const std::size_t size = std::min<std::uint64_t>(left, output_file::largest_reservation);
    char* const to = out.reserve(size);
    if (std::fread(to, 1, size, spool_.get()) != size) spool_failed();
    out.advance_to(to + size);
    left -= size;
  }
}

}  // namespace dnadice::output::bigwig
