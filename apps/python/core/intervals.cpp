// Segments, islands and genes: their columns, files and figures.

#include "intervals.hpp"

#include <algorithm>
#include <numbers>

#include "dnadice/hmm/islands.hpp"
#include "dnadice/model/kinds.hpp"
#include "dnadice/model/letter_arrays.hpp"
#include "dnadice/output/bigwig.hpp"
#include "dnadice/output/genes.hpp"
#include "dnadice/output/islands.hpp"
#include "dnadice/output/report/tracks/as_segments.hpp"
#include "dnadice/output/report/tracks/track_picture.hpp"
#include "dnadice/output/segments.hpp"
#include "dnadice/sequence/intervals/interval_matcher.hpp"
#include "dnadice/support/error.hpp"
#include "dnadice/support/progress.hpp"
#include "drawing.hpp"
#include "models.hpp"

namespace dnadice::python {
namespace {

using segment_list = intervals<hmm::segment>;
using island_list = intervals<hmm::island>;
using gene_list = intervals<genes::gene>;

template <class Number, class Row>
array<Number> column(const intervals<Row>& all, const auto& field) {
  auto values = flat_array<Number>(all.rows.size());
  std::ranges::transform(all.rows, values.mutable_data(), field);
  return values;
}

template <class Row>
py::dict place_columns(const intervals<Row>& all) {
  py::dict columns;
  columns["record"] = column<std::int64_t>(all, &Row::record);
  columns["start"] = column<std::int64_t>(all, &Row::start);
  columns["end"] = column<std::int64_t>(all, &Row::end);
  return columns;
}

template <class Row>
py::class_<intervals<Row>> bind_list(py::module_& core, const char* name) {
  using list = intervals<Row>;
  return py::class_<list>(core, name)
      .def_readonly("source", &list::source)
      .def("__len__", [](const list& all) { return all.rows.size(); })
      .def("where",
           [](const list& all, const array<bool>& mask) {
             list kept{all.source};
             for (std::size_t k = 0; k < all.rows.size(); ++k) {
               if (mask.at(k)) kept.rows.push_back(all.rows[k]);
             }
             return kept;
           })
      .def(
          py::pickle([](const list& all) { return py::make_tuple(all.source, to_bytes(all.rows)); },
                     [](const py::tuple& state) {
                       return list{state[0].cast<genome_ptr>(), from_bytes<Row>(state[1])};
                     }));
}

void write_file(const std::string& path, const std::function<void(output::output_file&)>& write) {
  run([&] {
    output::output_file out(path);
    write(out);
    out.commit();
  });
}

drawing tracks_of(const segment_list& all, output::report::track_options options,
                  std::string title) {
  return {[all, options = std::move(options), title = std::move(title)](bool page) {
    output::report::genome_tracks tracks(options);
    tracks.add(*all.source, all.rows);
    return output::report::draw_tracks(tracks, title, page);
  }};
}

py::dict segment_columns(const segment_list& all) {
  py::dict columns = place_columns(all);
  columns["label"] = column<std::int64_t>(all, &hmm::segment::label);
  columns["strand"] = column<std::uint8_t>(all, &hmm::segment::strand);
  columns["posterior"] = column<double>(all, &hmm::segment::mean_posterior);
  columns["log_odds_bits"] = column<double>(
      all, [](const hmm::segment& each) { return each.log_odds / std::numbers::ln2; });
  return columns;
}

void write_segment_list(const segment_list& all, const std::string& path, const std::string& format,
                        const held_model& held, bool weighed, bool scored) {
  write_file(path, [&](output::output_file& out) {
    if (format == "bedgraph") return output::write_posteriors(out, *all.source, all.rows);
    output::segment_writer(
        out, {held.model->labels(), held.model->has_strands(), weighed, scored, format == "gff3"})
        .write(*all.source, all.rows);
  });
}

void write_bigwig(const segment_list& all, const std::string& path, std::uint64_t bin) {
  write_file(path, [&](output::output_file& out) {
    output::bigwig_writer track(out, bin);
    for (const hmm::segment& each : all.rows) {
      check_stop();
      track.add(all.source->records[each.record], each.start, each.end, each.mean_posterior());
    }
    track.finish();
  });
}

drawing draw_segments(const segment_list& all, const held_model& held, bool weighed) {
  const auto posteriors = [model = held.model](const auto&... arguments) {
    model->binned_posteriors(arguments...);
  };
  return tracks_of(all, {held.model->labels(), true, weighed, posteriors}, "Decoding");
}

array<std::int32_t> label_array(const segment_list& all) {
  auto labels = flat_array<std::int32_t>(letter_count(*all.source));
  run([&, room = room_in(labels)] { paint_labels(*all.source, all.rows, room); },
      static_cast<double>(labels.size()));
  return labels;
}

void note_unusual(const hmm::unusual_records& unusual) {
  if (unusual.undepleted > 0) {
    report_note(fmt::format(
        "no islands are reported in the records without CpG depletion ({}, with observed/expected "
        "{:.2f}; a mammal has about 0.25); keep_undepleted=True calls them all the same",
        unusual.undepleted, unusual.undepleted_counts.cpg_ratio()));
  }
  if (unusual.weakly_depleted > 0) {
    report_note(
        fmt::format("the records in which CpG is less depleted than in a mammal ({}) were "
                    "each judged against their own background",
                    unusual.weakly_depleted));
  }
}

/// Without a model, by UCSC's rule.
island_list find_islands(const genome_ptr& source, const held_model* held,
                         const py::kwargs& arguments) {
  const keywords given(arguments);
  hmm::island_options options{.keep_undepleted = given.flag("keep_undepleted")};
  if (held != nullptr) options.label = held->model->label_index(given.text("label"));
  if (given.has("threshold")) options.threshold = given.number("threshold", 0, 1);
  if (given.has("min_length")) options.min_length = given.integer("min_length", 0);
  std::optional<hmm::shore_widths> shores;
  if (given.flag("shores")) {
    shores = {static_cast<std::uint64_t>(given.integer("shore_width", 0)),
              static_cast<std::uint64_t>(given.integer("shelf_width", 0))};
  }
  const std::vector<region> excluded = to_regions(given["exclude"]);
  hmm::unusual_records unusual;
  const auto call = [&] {
    hmm::island_calls calls =
        held != nullptr
            ? hmm::island_caller(held->chain(), options)(*source)
            : hmm::island_calls{hmm::ucsc_islands(*source, options.min_length.value_or(0))};
    unusual = calls.unusual;
    note_unusual(unusual);
    interval_matcher exclusions(excluded);
    hmm::exclude(calls.islands, *source, exclusions.match(*source));
    exclusions.finish(/*each_file_must_match=*/false);
    return shores ? hmm::with_shores(*source, calls.islands, *shores) : calls.islands;
  };
  island_list found{source, result_of(call)};
  // A background of its own brings another threshold.
  if (held != nullptr && unusual.weakly_depleted == 0) {
    for (const char* const key : {"threshold", "min_length"})
      assume(key, held->chain().setting(key));
  }
  return found;
}

py::dict island_columns(const island_list& all) {
  using hmm::island;
  py::dict columns = place_columns(all);
  columns["kind"] = column<std::uint8_t>(all, &island::kind);
  columns["confidence"] =
      column<double>(all, [](const island& each) { return each.confidence.value_or(NAN); });
  columns["cpg"] = column<std::int64_t>(all, [](const island& each) { return each.counts.cpg; });
  columns["gc"] = column<double>(all, [](const island& each) { return each.counts.gc_share(); });
  columns["observed_expected"] =
      column<double>(all, [](const island& each) { return each.counts.cpg_ratio(); });
  return columns;
}

void write_island_list(const island_list& all, const std::string& path, int format, bool shores) {
  write_file(path, [&](output::output_file& out) {
    output::island_writer(out, static_cast<output::island_format>(format), shores)
        .write(*all.source, all.rows);
  });
}

drawing draw_islands(const island_list& all, const held_model* held, const std::string& label) {
  const bool with_shores = std::ranges::any_of(
      all.rows, [](const hmm::island& each) { return each.kind != hmm::island::core; });
  output::report::track_options options{
      output::report::island_labels(with_shores), false, held != nullptr, {}};
  if (held != nullptr) {
    options.posteriors =
        [caller = hmm::island_caller(held->chain(), {.label = held->model->label_index(label)})](
            const genome& source, std::span<const std::size_t>, std::uint64_t bin,
            const hmm::segment_sink& sink) { caller.binned_posteriors(source, bin, sink); };
  }
  return tracks_of({all.source, output::report::as_segments(all.rows)}, options, "CpG islands");
}

py::tuple find_genes(const genome_ptr& source, const held_model& start,
                     const py::kwargs& arguments) {
  const keywords given(arguments);
  std::optional<genes::genetic_code> code;
  if (given.has("table")) code = genes::code_of_table(given.integer("table", 1));
  const double threshold =
      given.has("threshold") ? given.number("threshold", 0, 1) : genes::default_threshold;
  gene_list found{source};
  const auto work = [&] {
    hmm::model trained = genes::self_train(*source, start.chain(), code);
    if (!code && genes::code_of(trained) != genes::code_of(start.chain()))
      report_note("TGA is common within the genes, so they are read by table 4");
    found.rows = genes::find_genes(trained, *source, threshold);
    return held_model{as_any_model(std::move(trained))};
  };
  const held_model trained = result_of(work, HUGE_VAL, given.progress());
  return py::make_tuple(std::move(found), trained);
}

py::dict gene_columns(const gene_list& all) {
  using genes::gene;
  py::dict columns = place_columns(all);
  columns["strand"] = column<std::uint8_t>(all, &gene::strand);
  columns["confidence"] = column<double>(all, &gene::confidence);
  columns["start_confidence"] = column<double>(all, &gene::start_confidence);
  columns["lacks_start"] = column<bool>(all, &gene::lacks_start);
  columns["lacks_stop"] = column<bool>(all, &gene::lacks_stop);
  return columns;
}

void write_gene_list(const gene_list& all, const std::string& path, int format,
                     const held_model& held) {
  write_file(path, [&](output::output_file& out) {
    output::gene_writer(out, static_cast<output::gene_format>(format))
        .write(*all.source, all.rows, genes::code_of(held.chain()));
  });
}

std::vector<std::string> gene_texts(const gene_list& all, const held_model& held, bool translated) {
  const genes::genetic_code code = genes::code_of(held.chain());
  std::vector<std::string> texts(all.rows.size());
  std::ranges::transform(all.rows, texts.begin(), [&](const genes::gene& each) {
    return translated ? genes::protein(*all.source, each, code)
                      : genes::coding_sequence(*all.source, each);
  });
  return texts;
}

drawing draw_genes(const gene_list& all) {
  return tracks_of({all.source, output::report::as_segments(all.rows)},
                   output::report::gene_tracks(), "Genes");
}

}  // namespace

void bind_intervals(py::module_& core) {
  bind_list<hmm::segment>(core, "Segments")
      .def("columns", segment_columns)
      .def("write", write_segment_list)
      .def("write_bigwig", write_bigwig)
      .def("draw", draw_segments)
      .def("labels", label_array);
  bind_list<hmm::island>(core, "Islands")
      .def("columns", island_columns)
      .def("write", write_island_list)
      .def("draw", draw_islands);
  bind_list<genes::gene>(core, "Genes")
      .def("columns", gene_columns)
      .def("write", write_gene_list)
      .def("texts", gene_texts)
      .def("draw", draw_genes);
  core.def("find_genes", find_genes);
  core.def("find_islands", find_islands);
}

}  // namespace dnadice::python
