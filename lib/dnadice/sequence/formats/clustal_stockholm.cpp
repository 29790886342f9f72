// Both have blocks of lines "NAME LETTERS", between lines of annotation.

#include <algorithm>
#include <map>

#include "dnadice/sequence/formats/aligned_rows.hpp"
#include "dnadice/sequence/formats/formats.hpp"

namespace dnadice {

void parse_clustal(const block_source& blocks, record_sink& sink) {
  text_lines lines(blocks, sink.source());
  std::vector<aligned_row> rows;
  // Programs cut long names short, so a row is known by its place in the block.
  std::size_t place = 0;
  bool in_first_block = true;
  bool has_title = false;
  for (std::string_view line; lines.next(line);) {
    if (line.find_first_not_of(" *:.") == std::string_view::npos) {
      in_first_block = rows.empty();
      place = 0;
      continue;
    }
    if (!std::exchange(has_title, true)) continue;
    const std::string_view name = take_word(line);
    if (name == "CLUSTAL") refuse_second_alignment(lines.number(), sink);
    if (in_first_block) rows.push_back({std::string(name), lines.number()});
    if (place == rows.size() || rows[place].name != name)
      sink.fail(lines.number(),
                fmt::format("row {} is not in this place in the first block", name));
    rows[place++].append(line, lines.number(), sink);
  }
  fill_identity_dots(rows);
  add_rows(std::move(rows), sink);
}

void parse_stockholm(const block_source& blocks, record_sink& sink) {
  text_lines lines(blocks, sink.source());
  std::vector<aligned_row> rows;
  std::map<std::string, std::size_t, std::less<>> places;
  bool ended = false;
  for (std::string_view line; lines.next(line);) {
    const std::string_view name = take_word(line);
    if (name.empty() || name.starts_with('#')) continue;
    if (ended) refuse_second_alignment(lines.number(), sink);
    ended = name.starts_with("//");
    if (ended) continue;
    const auto [place, is_new] = places.emplace(name, rows.size());
    if (is_new) rows.push_back({std::string(name), lines.number()});
    std::string letters(line);
    std::ranges::replace(letters, '_', '-');  // Stockholm's fourth spelling of a dash.
    rows[place->second].append(letters, lines.number(), sink);
  }
  if (!ended) sink.fail(lines.number(), "no '//' ends the alignment, so the file is truncated");
  add_rows(std::move(rows), sink);
}

}  // namespace dnadice
