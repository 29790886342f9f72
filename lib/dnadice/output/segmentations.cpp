#include "dnadice/output/segmentations.hpp"

#include "dnadice/output/segments.hpp"
#include "dnadice/support/parallel.hpp"

namespace dnadice::output {

void write_segmentations(output_file& out, std::span<const hmm::segmentation> found) {
  out.write("segmentation\tswitches\tlabelled\tlog_probability\tpenalty\tbias\tshare\tpolygon\n");
  for (std::size_t k = 0; k < found.size(); ++k) {
    const hmm::segmentation& each = found[k];
    out.print("{}\t{}\t{}\t{:.12g}\t{:.9g}\t{:.9g}\t{:.6g}", k + 1, each.switches, each.labelled,
              each.log_probability, each.middle.penalty, each.middle.bias, each.share);
    char separator = '\t';
    for (const hmm::decoding_setting corner : each.polygon)
      out.print("{}{:.8g},{:.8g}", std::exchange(separator, ';'), corner.penalty, corner.bias);
    out.write("\n");
  }
}

void write_segmentation_runs(output_file& out, const genome& source,
                             const hmm::parametric_decoding& found,
                             std::span<const std::string> labels) {
  parallel_in_order(found.segmentations().size(), [&](std::size_t k) {
    return [&, k, runs = found.labelled_runs(found.segmentations()[k])] {
      std::vector<std::string> columns;
      for (const std::string& label : labels)
        columns.push_back(fmt::format("{}\t{}", label, k + 1));
      write_segments(out, source, runs, columns);
    };
  });
}

}  // namespace dnadice::output
