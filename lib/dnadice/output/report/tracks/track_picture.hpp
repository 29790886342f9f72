#pragma once

#include "dnadice/output/report/page/page.hpp"
#include "dnadice/output/report/tracks/tracks.hpp"

namespace dnadice::output::report {

/// The picture of `islands` and `decode`. The page takes longer, so it is drawn only on request.
picture draw_tracks(const genome_tracks& tracks, std::string title, bool with_page);

}  // namespace dnadice::output::report
