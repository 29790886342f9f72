// UCSC's Multiple Alignment Format: blocks that begin with an "a" line, and hold rows as
// "s SOURCE START SIZE STRAND SOURCE_SIZE LETTERS".

#include <algorithm>
#include <array>
#include <map>

#include "dnadice/sequence/formats/aligned_rows.hpp"
#include "dnadice/sequence/formats/formats.hpp"

namespace dnadice {
namespace {

using maf_block = std::vector<aligned_row>;

aligned_row read_maf_row(std::string_view line, std::uint64_t number, const record_sink& sink) {
  std::array<std::string_view, 5> fields;
  for (std::string_view& field : fields) field = take_word(line);
  aligned_row row{std::string(fields[0]), number};
  row.append(line, number, sink);
  const auto letters = std::ssize(row.text) - std::ranges::count_if(row.text, is_dash);
  if (std::to_string(letters) != fields[2]) {
    sink.fail(number, fmt::format("row {} has {} bases, but its size is '{}'; the file is "
                                  "truncated, or was edited",
                                  row.name, letters, fields[2]));
  }
  return row;
}

std::vector<maf_block> read_maf_blocks(const block_source& source, const record_sink& sink) {
  text_lines lines(source, sink.source());
  std::vector<maf_block> blocks;
  for (std::string_view line; lines.next(line);) {
    const std::string_view key = take_word(line);
    if (key == "a") {
      blocks.emplace_back();
    } else if (key == "s" && !blocks.empty()) {
      maf_block& block = blocks.back();
      block.push_back(read_maf_row(line, lines.number(), sink));
      if (block.back().text.size() != block.front().text.size())
        sink.fail(lines.number(), "this row is not as long as the first of its block");
    } else if (key == "s" || (key.size() > 1 && !key.starts_with('#') && key != "track")) {
      sink.fail(lines.number(), "expected a line of MAF, such as 'a' to begin a block");
    }
  }
  return blocks;
}

/// `hg38` for `hg38.chr1`. What follows the dot of `NC_000913.3` is a version.
std::string_view species_of(std::string_view source) {
  const std::size_t dot = source.find('.');
  const bool is_version = dot < source.size() && is_digits(source.substr(dot + 1)) && dot > 5 &&
                          is_digits(source.substr(dot - 5, 5));
  return is_version ? source : source.substr(0, dot);
}

/// Whether it aligns two genomes, as LASTZ and LAST do, with sources that name no species. The
/// place of a row in its block then tells which genome it is from.
bool rows_go_by_place(const std::vector<maf_block>& blocks) {
  bool names_fail = false;
  for (const maf_block& block : blocks) {
    if (block.size() != 2) return false;
    const std::string_view first = species_of(block[0].name);
    const std::string_view second = species_of(block[1].name);
    names_fail = names_fail || first == second || first == block[0].name || second == block[1].name;
  }
  return names_fail;
}

std::vector<aligned_row> join_by_place(const std::vector<maf_block>& blocks) {
  std::vector<aligned_row> rows;
  for (const std::size_t place : {0, 1}) {
    aligned_row& row = rows.emplace_back(aligned_row{blocks[0][place].name, blocks[0][place].line});
    for (const maf_block& block : blocks) {
      row.text += block[place].text;
      if (block[place].name != row.name || block[0].name == block[1].name)
        row.name = place == 0 ? "target" : "query";
    }
  }
  return rows;
}

std::vector<aligned_row> join_by_species(const std::vector<maf_block>& blocks,
                                         const record_sink& sink) {
  std::vector<aligned_row> rows;
  std::map<std::string_view, std::size_t> places;
  std::size_t columns = 0;
  for (const maf_block& block : blocks) {
    for (const aligned_row& part : block) {
      const std::string_view species = species_of(part.name);
      const auto [place, is_new] = places.emplace(species, rows.size());
      if (is_new) rows.push_back({std::string(species), part.line, "", part.name});
      aligned_row& row = rows[place->second];
      if (row.text.size() > columns) {
        sink.fail(part.line, fmt::format("{} has two rows in this block; keep one, as "
                                         "mafDuplicateFilter does",
                                         species));
      }
      if (row.alias != part.name) row.alias.clear();
      row.text.resize(columns, '-');
      row.text += part.text;
    }
    if (!block.empty()) columns += block.front().text.size();
  }
  for (aligned_row& row : rows) row.text.resize(columns, '-');
  return rows;
}

}  // namespace

void parse_maf(const block_source& blocks, record_sink& sink) {
  const std::vector<maf_block> all = read_maf_blocks(blocks, sink);
  add_rows(rows_go_by_place(all) ? join_by_place(all) : join_by_species(all, sink), sink);
}

}  // namespace dnadice
