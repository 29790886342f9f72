#include "dnadice/hmm/training/count_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::hmm {
namespace {

static_assert(count_format <= model_format, "model_value::parse refuses later formats");

/// Every format begins with this line, and has its number on the next.
constexpr std::string_view count_signature = "kind = \"counts\"\n";
constexpr std::string_view count_trailer = "\n[end]\nchecksum = ";

const std::map<method, std::string_view>& counting_names() {
  static const std::map<method, std::string_view> names{{method::baum_welch, "baum-welch"},
                                                        {method::viterbi, "viterbi"},
                                                        {method::conditional, "conditional"}};
  return names;
}

std::string checksum_text(std::uint64_t value) { return fmt::format("\"{:016x}\"", value); }

std::uint64_t read_checksum(const model_value& value) {
  const std::string digits = value.text();
  std::uint64_t sum = 0;
  if (digits.size() != 16 || *std::from_chars(digits.data(), digits.data() + 16, sum, 16).ptr != 0)
    value.fail("expected 16 hexadecimal digits");
  return sum;
}

std::string sealed(std::string_view body) {
  return fmt::format("{}{}{}\n", body, count_trailer, checksum_text(checksum(body)));
}

std::string count_rows(std::span<const double> values, std::size_t width) {
  std::string text = "[\n";
  for (; !values.empty(); values = values.subspan(width))
    text += fmt::format("  {},\n", toml_array(values.first(width)));
  return text + "]";
}

std::string count_table(std::string_view name, const counts& found, const model& structure) {
  const std::size_t states = structure.size();
  const std::span<const double> uses = found.uses;
  return fmt::format("\n[{}]\nlog_likelihood = {}\nstart = {}\nnext = {}\nemit = {}\n", name,
                     toml_number(found.log_likelihood), toml_array(uses.first(states)),
                     count_rows(uses.subspan(states, structure.emit_at(0) - states), 1),
                     count_rows(uses.subspan(structure.emit_at(0, 0)), 4));
}

counts read_count_table(const model_value& table, std::size_t states, std::size_t order) {
  table.allow_only({"log_likelihood", "start", "next", "emit"});
  counts found{table["log_likelihood"].number(), {}};
  const auto items = [](const model_value& array, std::size_t size) {
    std::vector<model_value> all = array.items();
    if (all.size() != size) array.fail(fmt::format("expected {} items, not {}", size, all.size()));
    return all;
  };
  const auto read_row = [&](const model_value& row, std::size_t width) {
    for (const model_value& item : items(row, width)) {
      if (found.uses.emplace_back(item.number()) < 0) item.fail("expected a count, at least 0");
    }
  };
  read_row(table["start"], states);
  for (const model_value& row : table["next"].items()) read_row(row, row.items().size());
  for (const model_value& row : items(table["emit"], states << (2 * order))) read_row(row, 4);
  return found;
}

model_value open_count_file(input_file& file) {
  const std::string_view head = file.peek().substr(0, count_signature.size() - 1);
  if (!count_signature.starts_with(head))
    throw error("{}:1: this is not a count file, as 'train --to-counts' writes", file.name());
  const std::string text = read_text(file);
  // A later format may end in another way, so its number is read first.
  const std::size_t second_end = text.find('\n', count_signature.size());
  if (second_end < text.size() && second_end + 1 < text.size()) {
    const model_value format =
        model_value::parse(text.substr(0, second_end), file.name())["format"];
    if (format.integer(1, INT64_MAX) > count_format)
      format.fail("these counts are of a later format than this release reads; upgrade dnadice");
  }
  if (text != sealed(std::string_view(text).substr(0, text.rfind(count_trailer)))) {
    throw error("{}: this count file is truncated or damaged; count its shard again", file.name());
  }
  return model_value::parse(text, file.name());
}

}  // namespace

std::string count_file_text(const shard_counts& pass, const model& structure) {
  std::string text = fmt::format(
      "{}format = {}\nmodel = {}\nstates = {}\norder = {}\nmethod = \"{}\"\nsymmetric = {}\n",
      count_signature, count_format, checksum_text(pass.model), structure.size(), structure.order(),
      counting_names().at(pass.method), pass.symmetric);
  for (const shard& each : pass.shards) {
    text += fmt::format("\n[[shard]]\nname = {}\nletters = {}\nsequence = {}\nlabels = {}\n",
                        toml_string(each.name), each.letters, checksum_text(each.sequence),
                        checksum_text(each.labels));
  }
  text += count_table("counts", pass.found.labelled, structure);
  if (pass.method == method::conditional)
    text += count_table("unlabelled", pass.found.unlabelled, structure);
  return sealed(text);
}

shard_counts read_count_file(const std::string& path) {
  input_file stored(path);
  const model_value file = open_count_file(stored);
  file.allow_only({"kind", "format", "model", "states", "order", "method", "symmetric", "shard",
                   "counts", "unlabelled", "end"});
  const auto named = std::ranges::find(counting_names(), file["method"].text(),
                                       [](const auto& each) { return each.second; });
  if (named == counting_names().end())
    file["method"].fail("expected baum-welch, viterbi or conditional");
  const std::size_t states = file["states"].integer(1, most_states);
  const std::size_t order = file["order"].integer(0, highest_order);
  shard_counts pass{stored.name(),
                    read_checksum(file["model"]),
                    named->first,
                    file["symmetric"].flag(),
                    {},
                    {read_count_table(file["counts"], states, order)}};
  if (pass.method == method::conditional)
    pass.found.unlabelled = read_count_table(file["unlabelled"], states, order);
  for (const model_value& each : file["shard"].items()) {
    each.allow_only({"name", "letters", "sequence", "labels"});
    pass.shards.push_back({read_checksum(each["sequence"]), read_checksum(each["labels"]),
                           static_cast<std::uint64_t>(each["letters"].integer(0, INT64_MAX)),
                           each["name"].text()});
  }
  if (pass.shards.empty()) file["shard"].fail("expected at least one");
  std::ranges::sort(pass.shards, {}, &shard::sequence);
  return pass;
}

}  // namespace dnadice::hmm
