#include "dnadice/sequence/building/symbol_table.hpp"
#include "dnadice/sequence/formats/formats.hpp"

namespace dnadice {

void parse_symbols(const block_source& blocks, record_sink& sink) {
  const symbol_table table(sink.options().alphabet);
  text_lines lines(blocks, sink.source());
  genome_builder* builder = nullptr;
  std::uint64_t headerless_line = 0;
  for (std::string_view line; lines.next(line);) {
    line = trimmed(line);
    if (line.empty()) continue;
    if (line.starts_with('>')) {
      if (headerless_line != 0) sink.fail(headerless_line, text_before_header(lines.number()));
      if (builder != nullptr) sink.end_record();
      line.remove_prefix(1);
      const std::string_view name = take_word(line);
      builder =
          &sink.begin_record({.name = name, .circular = describes_a_ring(line)}, lines.number());
      continue;
    }
    if (begins_comment(line.front()) && !table.begins_with_symbol(line)) continue;
    if (builder == nullptr) {
      headerless_line = lines.number();
      builder = &sink.begin_record({sink.file_stem()}, lines.number());
    }
    if (const auto foreign = table.add_text(line, *builder))
      sink.fail(lines.number(), table.not_a_symbol(*foreign, sink.record_name()));
  }
  if (builder != nullptr) sink.end_record();
}

}  // namespace dnadice
