#include "dnadice/em/count_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/input_file.hpp"
#include "dnadice/support/model_file.hpp"

namespace dnadice::em {
namespace {

static_assert(count_format <= model_format, "model_value::parse refuses later formats");

/// Every format begins with this line, and has its number on the next.
constexpr std::string_view count_signature = "kind = \"counts\"\n";
constexpr std::string_view count_trailer = "\n[end]\nchecksum = ";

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

std::string count_table(std::string_view name, const counts& found, count_shape shape) {
  const std::string head =
      fmt::format("\n[{}]\nlog_likelihood = {}\n", name, toml_number(found.log_likelihood));
  const std::span<const double> uses = found.uses;
  const std::size_t states = shape.states;
  if (states == 0) return fmt::format("{}uses = {}\n", head, toml_array(uses));
  return fmt::format("{}start = {}\nnext = {}\nemit = {}\n", head, toml_array(uses.first(states)),
                     count_rows(uses.subspan(states, states * (states + 1)), states + 1),
                     count_rows(uses.subspan(states * (states + 2)), 4));
}

std::vector<model_value> items_of(const model_value& array, std::size_t size) {
  std::vector<model_value> all = array.items();
  if (all.size() != size) array.fail(fmt::format("expected {} items, not {}", size, all.size()));
  return all;
}

counts read_count_table(const model_value& table, count_shape shape) {
  counts found{table["log_likelihood"].number()};
  const auto read_row = [&](const std::vector<model_value>& row) {
    for (const model_value& item : row) {
      if (found.uses.emplace_back(item.number()) < 0) item.fail("expected a count, at least 0");
    }
  };
  const auto [states, order] = shape;
  if (states == 0) {
    read_row(table["uses"].items());
    return found;
  }
  read_row(items_of(table["start"], states));
  for (const model_value& row : items_of(table["next"], states))
    read_row(items_of(row, states + 1));
  for (const model_value& row : items_of(table["emit"], states << (2 * order)))
    read_row(items_of(row, 4));
  return found;
}

std::string shard_table(const shard& own) {
  std::string text = fmt::format(
      "\n[[shard]]\nname = {}\nletters = {}\nsequence = {}\nlabels = {}\nparts = [\n",
      toml_string(own.name), own.letters, checksum_text(own.sequence), checksum_text(own.labels));
  for (const shard_part& part : own.parts) {
    text += fmt::format("  [{}, {}, {}, {}, {}, {}, {}],\n", toml_string(part.record),
                        part.record_length, part.start, part.end, checksum_text(part.letters),
                        part.stride, part.probes);
  }
  return text + "]\n";
}

shard read_shard(const model_value& table) {
  const auto whole = [](const model_value& value, std::int64_t lowest = 0) {
    return static_cast<std::uint64_t>(value.integer(lowest, INT64_MAX));
  };
  shard own{read_checksum(table["sequence"]), read_checksum(table["labels"]),
            whole(table["letters"]), table["name"].text()};
  if (!table.find("parts")) return own;
  for (const model_value& row : table["parts"].items()) {
    const std::vector<model_value> cells = items_of(row, 7);
    own.parts.push_back({cells[0].text(), whole(cells[1]), whole(cells[2]), whole(cells[3]),
                         read_checksum(cells[4]), whole(cells[5], 1)});
    for (const model_value& probe : cells[6].items())
      own.parts.back().probes.push_back(probe.integer(0, UINT32_MAX));
  }
  sample_parts(own.parts);
  return own;
}

model_value open_count_file(input_file& file) {
  const std::string_view head = file.peek().substr(0, count_signature.size() - 1);
  if (!count_signature.starts_with(head))
    throw error(remedy{"to_counts", "writes one"}, "{}:1: this is not a count file", file.name());
  std::string text = read_text(file);
  text.resize(text.find_last_not_of(" \t\n") + 1);
  text += '\n';
  // A later format may end in another way, so its number is read first.
  const std::size_t second_end = text.find('\n', count_signature.size());
  if (text.starts_with(count_signature) && second_end < text.size() - 1) {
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

std::string count_file_text(const shard_counts& pass) {
  std::string text = fmt::format("{}format = {}\nmodel = {}\n", count_signature, count_format,
                                 checksum_text(pass.model));
  if (pass.shape.states > 0)
    text += fmt::format("states = {}\norder = {}\n", pass.shape.states, pass.shape.order);
  text += fmt::format("method = \"{}\"\nsymmetric = {}\n", name_of(pass.method), pass.symmetric);
  for (const shard& each : pass.shards) text += shard_table(each);
  text += count_table("counts", pass.found.labelled, pass.shape);
  if (pass.method == method::conditional)
    text += count_table("unlabelled", pass.found.unlabelled, pass.shape);
  return sealed(text);
}

shard_counts read_count_file(const std::string& path) {
  input_file stored(path);
  const model_value file = open_count_file(stored);
  count_shape shape;
  if (file.find("states")) {
    shape.states = file["states"].integer(1, most_dense_states);
    shape.order = file["order"].integer(0, 5);
  }
  shard_counts pass{stored.name(),
                    read_checksum(file["model"]),
                    method_named(file["method"].text()),
                    file["symmetric"].flag(),
                    {},
                    {read_count_table(file["counts"], shape)},
                    shape};
  if (pass.method == method::conditional)
    pass.found.unlabelled = read_count_table(file["unlabelled"], shape);
  for (const model_value& each : file["shard"].items()) pass.shards.push_back(read_shard(each));
  if (pass.shards.empty()) file["shard"].fail("expected at least one");
  std::ranges::sort(pass.shards, {}, &shard::sequence);
  return pass;
}

}  // namespace dnadice::em
