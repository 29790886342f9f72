#pragma once

#include "dnadice/counts/model.hpp"
#include "dnadice/output/report/page/page.hpp"

namespace dnadice::output::report {

inline constexpr std::size_t most_points_listed = 10'000;

picture draw_fit(const counts::model& model, const counts::fit& result,
                 std::string_view model_name);

}  // namespace dnadice::output::report
