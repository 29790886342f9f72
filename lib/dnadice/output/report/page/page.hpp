// A page holds finished figures. Its scripts only show, hide, move and sort what is drawn here.
#pragma once

#include "dnadice/output/report/drawing/svg.hpp"

namespace dnadice::output::report {

/// A file under report/, as it was built in.
std::string_view source_file(std::string_view name);

/// Compressed, as base64 that the page's `unpack` turns back into the text.
std::string packed(std::string_view text);
/// An element that holds packed text for a script.
std::string hidden_data(std::string_view attributes, std::string_view packed_text);

/// A table that the reader can sort and leaf through.
class sortable_table {
 public:
  /// The page's address knows it by `name`.
  sortable_table(std::string_view name, const std::vector<std::string>& headings);

  /// `data` is for the page's script, and is not shown.
  void add(const std::vector<std::string>& cells, std::string_view data = "");
  std::string element() const;

 private:
  std::string name_;
  std::string headings_;
  std::string rows_;
};

/// Pieces of a page. All their text is escaped.
std::string heading(std::string_view text);
std::string paragraph(std::string_view text);
/// What the reader should not miss, such as what is left out. Nothing if the text is empty.
std::string notice(std::string_view text);
std::string preformatted(std::string_view text);
std::string gallery(std::span<const figure> figures);
/// A choice of a menu. `attributes` is markup.
std::string menu_item(std::string_view text, std::string_view attributes = "");

/// What made a result.
struct provenance {
  std::string version;
  std::string command;   ///< With its inputs, and the options that were given.
  std::string defaults;  ///< The other options that shaped the result.
  std::vector<std::string> notes;
};

struct page {
  std::string title;
  std::string body = {};
  std::vector<std::string_view> scripts = {};  ///< Each `source_file` beyond those of all pages.

  std::string file(const provenance& run) const;
};

/// What --plot and --report write.
struct picture {
  figure plot;
  page report;
};

/// What a page's packed data may take, which keeps the page under 10 MB.
inline constexpr std::size_t page_budget = 9'000'000;

}  // namespace dnadice::output::report
