#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "dnadice/hmm/model.hpp"
#include "dnadice/hmm/segment.hpp"
#include "dnadice/support/random.hpp"

namespace dnadice::hmm {

/// Draws a sequence, and passes on its letters and the runs of its labels piece by piece. A model
/// with `end` draws its own length if none is given, and is otherwise conditioned on that length.
void simulate(const model& hmm, std::optional<std::uint64_t> length, random_numbers& random,
              const std::function<void(std::string_view)>& letters, const segment_sink& path);

/// The same if the state is drawn afresh from `start` for every `window` letters.
void simulate_windows(const model& hmm, std::uint64_t length, std::uint64_t window,
                      random_numbers& random, const std::function<void(std::string_view)>& letters,
                      const segment_sink& path);

}  // namespace dnadice::hmm
