#include "dnadice/em/shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "dnadice/support/checksum.hpp"

namespace dnadice::em {
namespace {

static_assert(std::endian::native == std::endian::little, "checksums are stored in count files");

constexpr std::uint64_t probe_letters = 16;

/// Of the letters, and of where chains end.
std::uint64_t genome_checksum(const genome& source) {
  const std::uint64_t size = source.bases.size();
  std::vector<std::uint64_t> rest;
  for (std::uint64_t index = size - size % 4; index < size; ++index)
    rest.push_back(source.bases[index]);
  for (const contig& chain : source.contigs) rest.push_back(chain.length);
  std::uint64_t sum = checksum(std::as_bytes(std::span(source.bases.data(), size / 4)),
                               checksum(std::as_bytes(std::span(rest))));
  sum = checksum(std::as_bytes(std::span(source.ambiguous)), sum);
  return checksum(std::as_bytes(std::span(source.symbols)), sum);
}

/// It does not depend on where the letters lie in the genome.
std::uint64_t letters_checksum(const genome& source, const contig& chain, std::uint64_t sum) {
  if (!source.symbols.empty())
    return checksum(std::as_bytes(std::span(source.symbols).subspan(chain.first, chain.length)),
                    sum);
  constexpr std::uint64_t word = 28;
  for (std::uint64_t done = 0; done < chain.length; done += word) {
    const std::uint64_t bits = 2 * std::min(word, chain.length - done);
    const std::uint64_t letters = source.bases.window(chain.first + done) << (64 - bits);
    sum = (std::rotl(sum, 23) ^ letters ^ bits) * 0x9e3779b97f4a7c15U;
  }
  return sum;
}

std::uint64_t first_probe(const shard_part& part) {
  return (part.start + part.stride - 1) / part.stride;
}

void fingerprint(shard_part& part, const genome& source, std::size_t record) {
  part.letters = 0;
  for (const contig& chain : contigs_of(source, record))
    part.letters = letters_checksum(source, chain, part.letters);
  for (std::uint64_t at = first_probe(part) * part.stride; at < part.end; at += part.stride) {
    const std::span<const contig> chains = contigs_of(source, record, at, at + 1);
    const contig probe = chains.empty() ? contig{} : chains[0].within(at, at + probe_letters);
    part.probes.push_back(probe.length == probe_letters ? letters_checksum(source, probe, 1) >> 32
                                                        : 0);
  }
}

bool overlap(const shard_part& a, const shard_part& b) {
  return std::max(a.start, b.start) < std::min(a.end, b.end);
}

bool differ(const shard_part& a, const shard_part& b) {
  if (a.record_length != b.record_length) return true;
  if (!overlap(a, b)) return false;
  if (a.start == b.start && a.end == b.end) return a.letters != b.letters;
  for (std::size_t k = 0; k < a.probes.size(); ++k) {
    const std::uint64_t at = (first_probe(a) + k) * a.stride;
    const std::uint64_t other = at / b.stride - first_probe(b);
    if (at % b.stride != 0 || other >= b.probes.size()) continue;
    if (a.probes[k] != 0 && b.probes[other] != 0 && a.probes[k] != b.probes[other]) return true;
  }
  return false;
}

}  // namespace

std::string escaped_name(std::string_view name) {
  const std::string quoted = fmt::format("{:?}", name);
  return quoted.substr(1, quoted.size() - 2);
}

shard shard_of(const genome& source, std::string_view name) {
  shard found{genome_checksum(source), 0, source.bases.size() + source.symbols.size(),
              escaped_name(name)};
  std::vector<std::pair<std::uint64_t, std::size_t>> ranked;
  for (const record& each : source.records) {
    const std::uint64_t place[] = {each.start, each.length};
    found.sequence =
        checksum(std::as_bytes(std::span(place)),
                 checksum(each.name + (each.circular ? "\t\n" : "\n"), found.sequence));
    ranked.emplace_back(checksum(each.name), ranked.size());
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most_shard_parts));
  std::uint64_t total = 0;
  for (const auto& [rank, index] : ranked) total += source.records[index].length;
  // Strides are powers of two, so that any two shards probe some of the same places.
  constexpr std::uint64_t probes = 64;
  const std::uint64_t stride = std::bit_ceil(std::max(total / probes, probe_letters));
  for (const auto& [rank, index] : ranked) {
    const record& own = source.records[index];
    const std::uint64_t end = own.start + own.length;
    found.parts.push_back({escaped_name(own.name), end + own.remaining, own.start, end, 0, stride});
    fingerprint(found.parts.back(), source, index);
  }
  sample_parts(found.parts);
  return found;
}

void sample_parts(std::vector<shard_part>& parts) {
  if (parts.size() > most_shard_parts) {
    std::ranges::stable_sort(parts, {},
                             [](const shard_part& each) { return checksum(each.record); });
    parts.resize(most_shard_parts);
  }
  std::ranges::stable_sort(
      parts, {}, [](const shard_part& each) { return std::tie(each.record, each.start); });
}

const shard_part* shared_part(const shard& first, const shard& second) {
  const shard_part* shared = nullptr;
  for (const shard_part& a : first.parts) {
    for (const shard_part& b :
         std::ranges::equal_range(second.parts, a.record, {}, &shard_part::record)) {
      if (differ(a, b)) return nullptr;
      if (shared == nullptr && overlap(a, b)) shared = &a;
    }
  }
  return shared;
}

}  // namespace dnadice::em
