#pragma once

// Random genomes, what they mean by the plain rules, and their files in each format.

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cctype>

#include "dnadice/output/output_file.hpp"
#include "sequence/reading.hpp"
#include "sequence/seqan_oracle.hpp"

namespace dnadice::testing {

inline bool is_lower(char letter) { return letter >= 'a'; }
inline char upper(char letter) { return static_cast<char>(std::toupper(letter)); }
inline char lower(char letter) { return static_cast<char>(std::tolower(letter)); }

/// Runs of bases, of N around the length of a gap, and of `rare` letters, some in lower case.
inline std::string random_letters(std::size_t runs, std::string_view rare, std::mt19937& random) {
  std::string text;
  for (std::size_t i = 0; i < runs; ++i) {
    const unsigned kind = random() % 8;
    std::string run = kind < 2   ? std::string(1 + random() % 12, 'N')
                      : kind < 3 ? std::string(1 + random() % 150, 'N')
                      : kind < 4
                          ? std::string(1, rare[random() % rare.size()])
                          : random_bases(1 + random() % (random() % 64 == 0 ? 40000 : 200), random);
    if (random() % 3 == 0) std::ranges::transform(run, run.begin(), lower);
    text += run;
  }
  return text;
}

inline std::vector<named_letters> random_genome(std::string_view rare, std::mt19937& random) {
  std::vector<named_letters> records(1 + random() % 4);
  for (std::size_t i = 0; i < records.size(); ++i) {
    records[i] = {fmt::format("r{}|é.1", i),
                  random_letters(i == 0 ? 12 : random() % 4 * 5, rare, random)};
  }
  return records;
}

/// Upper-case letters, with gaps as underscores, as `spelled` shows them.
inline std::string meaning(const std::string& text, bool skip_masked) {
  std::string plain = text;
  std::ranges::transform(plain, plain.begin(), upper);
  for (std::size_t at = 0; (at = plain.find("NNNNNNNNNN", at)) != std::string::npos;) {
    while (at < plain.size() && plain[at] == 'N') plain[at++] = '_';
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (skip_masked && is_lower(text[i])) plain[i] = '_';
  }
  return plain;
}

inline std::string meaning(const std::vector<named_letters>& records, bool skip_masked) {
  std::string all;
  for (const auto& [name, text] : records) {
    all += fmt::format("{}{}:0={}", all.empty() ? "" : " ", name, meaning(text, skip_masked));
  }
  return all;
}

inline std::string as_fasta(const std::vector<named_letters>& records,
                            std::string_view line_end = "\n") {
  std::string all;
  for (const auto& [name, text] : records) all += fasta_record(name, text, line_end);
  return all;
}

inline std::string as_two_bit(const std::vector<named_letters>& records, bool big_endian = false,
                              unsigned version = 0) {
  const auto number = [&](std::uint64_t value, std::size_t size = 4) {
    std::string bytes;
    for (; bytes.size() < size; value >>= 8) bytes += static_cast<char>(value);
    if (big_endian) std::ranges::reverse(bytes);
    return bytes;
  };
  const auto runs = [&](const std::string& text, bool (*inside)(char)) {
    std::string starts;
    std::string sizes;
    for (auto at = text.begin(); (at = std::find_if(at, text.end(), inside)) != text.end();) {
      const auto start = std::exchange(at, std::find_if_not(at, text.end(), inside));
      starts += number(start - text.begin());
      sizes += number(at - start);
    }
    return number(starts.size() / 4) + starts + sizes;
  };
  std::string head = number(0x1A412743) + number(version) + number(records.size()) + number(0);
  std::size_t head_size = head.size();
  for (const auto& [name, text] : records) head_size += 1 + name.size() + (4 << version);
  std::string body;
  for (const auto& [name, text] : records) {
    head += number(name.size(), 1) + name + number(head_size + body.size(), 4 << version);
    body += number(text.size()) + runs(text, [](char each) { return upper(each) == 'N'; }) +
            runs(text, is_lower) + number(0);
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (i % 4 == 0) body += '\0';
      const std::size_t base = std::string_view("TCAGN").find(upper(text[i])) % 4;
      body.back() = static_cast<char>(body.back() | base << (6 - 2 * (i % 4)));
    }
  }
  return head + body;
}

inline std::string as_gzip(std::string text) {
  std::string packed(text.size() + 1000, 0);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->next_in = reinterpret_cast<std::uint8_t*>(text.data());
  stream->avail_in = text.size();
  stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("deflate failed");
  return packed.substr(0, stream->total_out);
}

inline std::string as_bgzf(std::string_view text) {
  const scratch_folder folder;
  output::output_file out(folder / "text.gz");
  out.write(text);
  out.commit();
  raw_file stored(folder / "text.gz");
  std::string bytes(stored.size(), 0);
  stored.read(bytes.data(), bytes.size());
  return bytes;
}

}  // namespace dnadice::testing
