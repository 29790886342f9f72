#pragma once

// What is said about a maximum, and about problems that are too large.

#include "dnadice/counts/critical/classify.hpp"
#include "dnadice/counts/critical/expressions.hpp"

namespace dnadice::counts::critical {

/// The candidate with the largest objective; of those that tie, a certified one.
std::optional<candidate> best_of(std::span<const candidate> candidates);
bool beats(double objective, double other);
/// Says so if other certified candidates are as good as `best`.
void note_ties(fit& result, std::span<const candidate> candidates, const candidate& best);
/// Its p, which sums to 1 even if it was found to only a few digits.
std::vector<double> distribution_of(const candidate& best);

/// Unless all points are asked for, a model with more critical points than this gets a local
/// search. The limit is lower where no theorem counts them, since the trace test costs many times
/// the search.
inline constexpr std::uint64_t quick_points = 10'000, quick_uncounted_points = 600;
inline constexpr std::size_t quick_variables = 16, most_variables = 64;

/// Says how far the maximum is certified, as `maximum` and in a note, in place of any earlier
/// grade.
void grade_maximum(fit& result, completeness level, std::string_view why);
/// The grade of the best candidate of a list with that evidence of being complete.
void grade_best(fit& result, const candidate& best, homotopy::evidence complete);
/// Turns the objectives of the critical points into log-likelihoods of the user's own counts.
void unscale(fit& result, const scaled_data& scaled);
void note_rounding(fit& result, const scaled_data& scaled);
/// Takes over the critical points, if they were asked for, and what there is to say of them.
void adopt(fit& result, classified_points found, const fit_options& options);

/// `size` is such as "about 74,570,400".
[[noreturn]] void refuse(std::string_view size, std::uint64_t limit);
[[noreturn]] void refuse(const homotopy::too_large& problem, std::uint64_t limit);
/// With commas between thousands, or as a power of ten.
std::string readable_count(double count);

}  // namespace dnadice::counts::critical
