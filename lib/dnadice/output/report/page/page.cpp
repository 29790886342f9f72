#include "dnadice/output/report/page/page.hpp"

#include <fmt/format.h>
#include <htslib/bgzf.h>

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "dnadice/support/error.hpp"
#include "dnadice/support/resources.hpp"

namespace dnadice::output::report {

std::string_view source_file(std::string_view name) {
  return resources().at(fmt::format("output/report/{}", name));
}

std::string packed(std::string_view text) {
  namespace iterators = boost::archive::iterators;
  using base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  constexpr int level = 4;
  std::string words;
  std::string block(BGZF_MAX_BLOCK_SIZE, 0);
  for (std::size_t at = 0; at < text.size(); at += BGZF_BLOCK_SIZE) {
    const std::string_view part = text.substr(at, BGZF_BLOCK_SIZE);
    std::size_t size = block.size();
    if (bgzf_compress(block.data(), &size, part.data(), part.size(), level) != 0)
      throw error("the report's data could not be compressed");
    words.append(base64(block.data()), base64(block.data() + size)) += '\n';
  }
  return words;
}

std::string hidden_data(std::string_view attributes, std::string_view packed_text) {
  return fmt::format("<script type=\"text/plain\" {}>{}</script>\n", attributes, packed_text);
}

sortable_table::sortable_table(std::string_view name, const std::vector<std::string>& headings)
    : name_(name) {
  for (const std::string& each : headings)
    headings_ += fmt::format("<th><button>{}</button></th>", escaped(each));
}

void sortable_table::add(const std::vector<std::string>& cells, std::string_view data) {
  rows_ += data;
  for (const std::string& cell : cells) {
    rows_ += '\t';
    for (const unsigned char byte : cell) rows_ += byte < ' ' ? ' ' : static_cast<char>(byte);
  }
  rows_ += '\n';
}

std::string sortable_table::element() const {
  return fmt::format(fmt::runtime(source_file("page/table.html")), fmt::arg("name", name_),
                     fmt::arg("headings", headings_),
                     fmt::arg("rows", hidden_data("class=\"rows\"", packed(rows_))));
}

std::string heading(std::string_view text) { return "<h2>" + escaped(text) + "</h2>\n"; }
std::string paragraph(std::string_view text) { return "<p>" + escaped(text) + "</p>\n"; }
std::string preformatted(std::string_view text) { return "<pre>" + escaped(text) + "</pre>\n"; }

std::string notice(std::string_view text) {
  if (text.empty()) return "";
  const bool is_table = text.find('\n') != std::string_view::npos;
  return fmt::format("<{0} class=\"note\">{1}</{0}>\n", is_table ? "pre" : "p", escaped(text));
}

std::string gallery(std::span<const figure> figures) {
  std::string markup = "<div class=\"gallery\">\n";
  for (const figure& each : figures) {
    markup += fmt::format("<figure><figcaption>{}</figcaption>\n{}</figure>\n", escaped(each.title),
                          each.element());
  }
  return markup + "</div>\n";
}

std::string menu_item(std::string_view text, std::string_view attributes) {
  return fmt::format("<option{}>{}</option>\n", attributes, escaped(shortened(text, 1000)));
}

std::string page::file(const provenance& run) const {
  constexpr std::size_t most_notes = 20;
  std::string notes;
  if (!run.defaults.empty())
    notes = fmt::format("<p>By default: <code>{}</code></p>\n", escaped(run.defaults));
  for (std::size_t k = 0; k < std::min(run.notes.size(), most_notes); ++k)
    notes += notice(run.notes[k]);
  if (run.notes.size() > most_notes)
    notes += notice(fmt::format("The run printed {} more notes.", run.notes.size() - most_notes));
  std::string script;
  for (const std::string_view name : {"page/page.js", "page/address.js", "page/table.js"})
    script += source_file(name);
  for (const std::string_view name : scripts) script += source_file(name);
  return fmt::format(fmt::runtime(source_file("page/page.html")), fmt::arg("title", escaped(title)),
                     fmt::arg("version", run.version), fmt::arg("command", escaped(run.command)),
                     fmt::arg("notes", notes), fmt::arg("body", body),
                     fmt::arg("style", source_file("page/page.css")), fmt::arg("script", script));
}

}  // namespace dnadice::output::report
