#include "dnadice/align/pair_hmm/pair_sweep.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <memory>
#include <numbers>
#include <optional>

#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/support/wavefront.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t side_cells = square_side::length;

/// Probabilities are those of the side times 2^exponent.
struct scaled_side : square_side {
  int exponent = INT32_MIN / 2;
};

double largest_in(const square_side& side) {
  grid::edge<double> most{side.corner, 0};
  for (const grid::edge<double>& edge : side.edges)
    most = {std::max(most.diagonal, edge.diagonal), std::max(most.gap, edge.gap)};
  return std::max(most.diagonal, most.gap);
}

// Probabilities only fall within a square, so its largest input starts near the top of the range.
void share_scale(scaled_side& top, scaled_side& left) {
  constexpr int headroom = 900;
  int exponent = scaled_side{}.exponent;
  for (const scaled_side* side : {&top, &left}) {
    if (const double most = largest_in(*side); most > 0)
      exponent = std::max(exponent, side->exponent + std::ilogb(most) - headroom);
  }
  for (scaled_side* side : {&top, &left}) {
    const int shift = std::clamp(std::exchange(side->exponent, exponent) - exponent, -2000, 2000);
    const double first = std::ldexp(1.0, shift / 2);
    const double second = std::ldexp(1.0, shift - shift / 2);
    side->corner = side->corner * first * second;
    for (grid::edge<double>& edge : side->edges)
      edge = {edge.diagonal * first * second, edge.gap * first * second};
  }
}

/// Rows of squares are taken in stripes. Every stripe's top is kept, and all sides in one stripe.
class pair_grid {
 public:
  pair_grid(const pair_model& model, letter_pair pair, pair_arithmetic arithmetic)
      : scaled_(arithmetic == pair_arithmetic::probabilities),
        weights_{arithmetic, model.next, {}},
        query_(sets_of(pair.query)),
        target_(sets_of(pair.target)),
        closed_{square_side::filled(weight(0))} {
    for (std::array<double, 4>& row : weights_.next) {
      if (!model.has_end()) row[pair_model::end] = 1;
      for (double& p : row) p = weight(p);
    }
    for (unsigned a = 0; a <= any_base; ++a) {
      for (unsigned b = 0; b <= any_base; ++b)
        std::ranges::transform(emissions(model, a, b), weights_.emit[b][a].begin(),
                               [&](double p) { return weight(p); });
    }
    weights_.emit[0][0][grid::match] = weight(1);
    constexpr std::size_t cheap_squares = 16384;
    stripe_ = std::min(rows(), std::max<std::size_t>(std::sqrt(rows()), cheap_squares / columns()));
  }

  /// The logarithm of the total; nothing if probabilities left the range of a double.
  std::optional<double> run(const share_visitor& visit) {
    std::vector<scaled_side> tops(columns(), closed_);
    tops[0].corner = weight(1);
    tops[0].exponent = 0;
    for (std::size_t first = 0; first < rows(); first += stripe_) {
      const bool last = first + stripe_ >= rows();
      if (visit && !last) stripe_tops_.push_back(tops);
      sweep_stripe(first, tops, visit && last);
    }
    if (out_of_range_) return std::nullopt;
    const double total = log_total(tops.back().exponent);
    if (visit && std::isfinite(total)) retrace(visit);
    return total;
  }

 private:
  double weight(double p) const { return scaled_ ? p : std::log(p); }
  std::size_t rows() const { return (query_.size() + side_cells - 1) / side_cells; }
  std::size_t columns() const { return (target_.size() + side_cells - 1) / side_cells; }
  bool is_last(std::size_t a, std::size_t b) const { return a + 1 == rows() && b + 1 == columns(); }

  pair_square square(std::size_t a, std::size_t b) const {
    const auto part = [](std::span<const base_set> sets, std::size_t k) {
      return sets.subspan(k * side_cells, std::min(side_cells, sets.size() - k * side_cells));
    };
    return {weights_, part(query_, a), part(target_, b)};
  }

  void sweep_stripe(std::size_t first, std::vector<scaled_side>& tops, bool keep) {
    constexpr std::size_t task_side = 4;
    const auto tasks = [](std::size_t squares) { return (squares + task_side - 1) / task_side; };
    if (keep) kept_.resize(stripe_ * columns());
    std::vector<scaled_side> lefts(std::min(stripe_, rows() - first), closed_);
    parallel_wavefront(tasks(lefts.size()), tasks(tops.size()), [&](std::size_t y, std::size_t x) {
      if (out_of_range_) return;
      std::feclearexcept(FE_ALL_EXCEPT);
      for (std::size_t a = y * task_side; a < std::min(lefts.size(), (y + 1) * task_side); ++a) {
        for (std::size_t b = x * task_side; b < std::min(tops.size(), (x + 1) * task_side); ++b) {
          if (scaled_) share_scale(tops[b], lefts[a]);
          if (keep) kept_[a * columns() + b] = {tops[b], lefts[a]};
          square(first + a, b)
              .sweep(tops[b], lefts[a], is_last(first + a, b) ? cells_.get() : nullptr);
        }
      }
      if (scaled_ && std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) != 0) out_of_range_ = true;
    });
  }

  double log_total(int exponent) const {
    double total = -INFINITY;
    for (const grid::state from : grid::all_states) {
      const double sum = cells_->last()[from];
      const double ending = weights_.next[from][pair_model::end];
      const double term = scaled_ ? log_of_scaled(sum, exponent) + std::log(ending) : sum + ending;
      total = weights_.arithmetic == pair_arithmetic::viterbi ? std::max(total, term)
                                                              : log_add(total, term);
    }
    return total;
  }

  static double log_of_scaled(double value, int exponent) {
    int own = 0;
    const double fraction = std::frexp(value, &own);
    return std::log(fraction) + (own + exponent) * std::numbers::ln2;
  }

  void retrace(const share_visitor& visit) {
    std::vector<square_side> bottoms(columns(), square_side::filled(0));
    std::size_t reach = columns();
    for (std::size_t a = rows(); a-- > 0;) {
      if ((a + 1) % stripe_ == 0 && a + 1 < rows()) {
        stripe_tops_[a / stripe_].resize(reach);
        sweep_stripe(a + 1 - stripe_, stripe_tops_[a / stripe_], true);
      }
      square_side right = square_side::filled(0);
      std::size_t rightmost = 0;
      for (std::size_t b = reach; b-- > 0;) {
        if (!is_last(a, b) && largest_in(bottoms[b]) + largest_in(right) == 0) continue;
        rightmost = std::max(rightmost, b);
        auto& [top, left] = kept_[a % stripe_ * columns() + b];
        square(a, b).sweep(top, left, cells_.get());
        const move_table moves = square(a, b).retrace(bottoms[b], right, is_last(a, b), *cells_);
        visit({a * side_cells, b * side_cells, *cells_, moves});
      }
      reach = rightmost + 1;
    }
  }

  bool scaled_;
  pair_weights weights_;
  std::vector<base_set> query_;
  std::vector<base_set> target_;
  scaled_side closed_;
  std::size_t stripe_ = 1;
  std::vector<std::vector<scaled_side>> stripe_tops_;
  std::vector<std::array<square_side, 2>> kept_;
  std::unique_ptr<square_cells> cells_ = std::make_unique_for_overwrite<square_cells>();
  std::atomic<bool> out_of_range_ = false;
};

}  // namespace

std::vector<base_set> sets_of(std::string_view letters) {
  std::vector<base_set> sets{0};
  for (const char letter : letters) sets.push_back(bases_of(letter));
  return sets;
}

grid::by_state<double> emissions(const pair_model& model, unsigned query, unsigned target) {
  grid::by_state<double> sums{};
  for_each_base(target, [&](unsigned b) { sums[grid::deletion] += model.deleted[b]; });
  for_each_base(query, [&](unsigned a) {
    sums[grid::insertion] += model.inserted[a];
    for_each_base(target, [&](unsigned b) { sums[grid::match] += model.pairs[4 * a + b]; });
  });
  return sums;
}

double sum_paths(const pair_model& model, letter_pair pair, const share_visitor& visit) {
  // A path that falls out of range in one square may win later, so then only logarithms will do.
  if (const auto total = pair_grid(model, pair, pair_arithmetic::probabilities).run(visit))
    return *total;
  return pair_grid(model, pair, pair_arithmetic::logarithms).run(visit).value();
}

double viterbi(const pair_model& model, letter_pair pair, const share_visitor& visit) {
  return pair_grid(model, pair, pair_arithmetic::viterbi).run(visit).value();
}

}  // namespace dnadice::align
