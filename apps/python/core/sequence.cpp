#include <algorithm>

#include "binding.hpp"
#include "dnadice/sequence/reader.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::python {
namespace {

using symbol_lists = std::pair<std::vector<std::string>, std::vector<std::string>>;

alphabet checked_alphabet(const symbol_lists& lists) {
  alphabet letters{lists.first, lists.second};
  if (!letters.is_dna()) check_alphabet(letters);
  return letters;
}

genome read_files(const std::vector<std::string>& paths, const symbol_lists& symbols,
                  const py::kwargs& arguments) {
  const keywords given(arguments);
  read_options options{.skip_masked = given.flag("skip_masked"),
                       .unique_names = given.flag("unique_names"),
                       .keep_dashes = given.flag("keep_dashes"),
                       .circular = given.flag("circular"),
                       .alphabet = checked_alphabet(symbols)};
  if (given.has("regions")) {
    options.regions = to_regions(given["regions"]);
    if (options.regions.empty()) throw error("there are no regions to read");
  }
  return result_of([&] { return read_genome(paths, options); });
}

genome from_texts(const std::vector<std::pair<std::string, std::string>>& texts,
                  const std::vector<bool>& circular, const symbol_lists& symbols) {
  double size = 0;
  for (const auto& [name, text] : texts) size += static_cast<double>(text.size());
  genome made = result_of([&] { return make_genome(texts, checked_alphabet(symbols)); }, size);
  for (std::size_t k = 0; k < made.records.size(); ++k) made.records[k].circular = circular.at(k);
  return made;
}

py::list records_of(const genome& source) {
  py::list all;
  for (const record& each : source.records)
    all.append(py::make_tuple(to_text(each.name), each.start, each.length, each.circular));
  return all;
}

py::tuple genome_state(const genome& source) {
  py::list records;
  for (const record& each : source.records) {
    records.append(py::make_tuple(py::bytes(each.name), each.start, each.length, each.circular,
                                  each.remaining, py::bytes(each.alias)));
  }
  const py::bytes bases(reinterpret_cast<const char*>(source.bases.data()),
                        (source.bases.size() + 3) / 4);
  return py::make_tuple(records, to_bytes(source.contigs), to_bytes(source.ambiguous),
                        to_bytes(source.symbols), to_bytes(source.dashes), source.alphabet.symbols,
                        source.alphabet.missing, source.bases.size(), bases);
}

genome genome_from_state(const py::tuple& state) {
  genome made{
      {},
      from_bytes<contig>(state[1]),
      from_bytes<ambiguous_letter, decltype(genome::ambiguous)>(state[2]),
      {},
      from_bytes<std::uint32_t>(state[3]),
      from_bytes<dash_run>(state[4]),
      {state[5].cast<std::vector<std::string>>(), state[6].cast<std::vector<std::string>>()}};
  using fields =
      std::tuple<std::string, std::uint64_t, std::uint64_t, bool, std::uint64_t, std::string>;
  for (const py::handle item : state[0]) {
    const auto [name, start, length, circular, remaining, alias] = item.cast<fields>();
    made.records.push_back({name, start, length, circular, remaining, alias});
  }
  const auto count = state[7].cast<std::uint64_t>();
  state[8].cast<std::string_view>().copy(reinterpret_cast<char*>(made.bases.extend(count)),
                                         (count + 3) / 4);
  return made;
}

}  // namespace

void bind_sequence(py::module_& core) {
  py::class_<genome, genome_ptr>(core, "Genome")
      .def("records", records_of)
      .def("symbols", [](const genome& source) { return source.alphabet.symbols; })
      .def("letters", [](const genome& source, std::size_t record, std::uint64_t start,
                         std::uint64_t end) { return letters(source, record, start, end); })
      .def(py::pickle(&genome_state, &genome_from_state));
  core.def("read", read_files);
  core.def("from_texts", from_texts);
}

}  // namespace dnadice::python
