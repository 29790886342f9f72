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
  explicit sortable_table(const std::vector<std::string>& headings);

  /// A row with a `key` can be clicked, which sends the key in a "pick" event.
  void add(const std::vector<std::string>& cells, std::string_view key = "");
  std::string element() const;

 private:
  std::string headings_;
  std::string rows_;
};

/// Pieces of a page. All their text is escaped.
std::string heading(std::string_view text);
std::string paragraph(std::string_view text);
std::string preformatted(std::string_view text);
std::string gallery(std::span<const figure> figures);
std::string options_element(std::string_view label, std::span<const std::string> choices);

struct page {
  std::string title;
  std::string body = {};
  std::string_view script = {};  ///< A `source_file`, if it needs one.

  /// `subject` says what was analysed.
  std::string file(std::string_view subject) const;
};

/// What --plot and --report write.
struct picture {
  figure plot;
  page report;
};

/// What a page's packed data may take, which keeps the page under 10 MB.
inline constexpr std::size_t page_budget = 9'000'000;

}  // namespace dnadice::output::report
