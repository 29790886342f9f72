#include "dnadice/align/pair_hmm/pair_sweep.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <memory>
#include <numbers>

#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/support/progress.hpp"
#include "dnadice/support/wavefront.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t side_cells = square_side::length;
/// Probabilities only fall within a square, so its largest input is scaled to 2 to this power.
constexpr int headroom = 900;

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

double log_of_scaled(double value, int exponent) {
  int own = 0;
  const double fraction = std::frexp(value, &own);
  return std::log(fraction) + (own + exponent) * std::numbers::ln2;
}

/// Probabilities in proportion to e^logs.
grid::by_state<double> shares_of(grid::by_state<double> logs) {
  const double most = std::ranges::max(logs);
  double total = 0;
  for (double& each : logs) total += each = std::exp(each - most);
  for (double& each : logs) each /= total;
  return logs;
}

void share_scale(scaled_side& top, scaled_side& left) {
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

/// The forward sums of a pair. Rows of squares are taken in stripes. To come back through the
/// grid, it keeps every stripe's top, and all the sides in one stripe.
class pair_grid {
 public:
  pair_grid(const pair_model& model, letter_pair pair, arithmetic math, bool comes_back)
      : scaled_(math.kind == arithmetic::probability),
        weights_(weights_of(model, math)),
        query_(sets_of(pair.query)),
        target_(sets_of(pair.target)),
        closed_{square_side::filled(math.zero())} {
    constexpr std::size_t cheap_squares = 16384;
    stripe_ = std::min(rows(), std::max<std::size_t>(std::sqrt(rows()), cheap_squares / columns()));
    std::vector<scaled_side> tops(columns(), closed_);
    tops[0].corner = math.one();
    tops[0].exponent = 0;
    for (std::size_t first = 0; first < rows(); first += stripe_) {
      const bool last = first + stripe_ >= rows();
      if (comes_back && !last) stripe_tops_.push_back(tops);
      sweep_stripe(first, tops, comes_back && last);
    }
    if (!out_of_range_) log_total_ = log_total(tops.back().exponent);
  }

  /// Whether probabilities left the range of a double, so that the grid is of no use.
  bool out_of_range() const { return out_of_range_; }
  double log_total() const { return log_total_; }

  void backward(const share_visitor& visit) {
    if (!std::isfinite(log_total_)) return;
    std::vector<square_side> bottoms(columns(), square_side::filled(0));
    std::size_t reach = columns();
    for (std::size_t a = rows(); a-- > 0;) {
      square_side right = square_side::filled(0);
      std::size_t rightmost = 0;
      for (std::size_t b = reach; b-- > 0;) {
        if (!is_last(a, b) && largest_in(bottoms[b]) + largest_in(right) == 0) continue;
        rightmost = std::max(rightmost, b);
        recompute(a, b, reach);
        const grid::by_state<double> ended =
            is_last(a, b) ? shares_of(arrivals(cells_->last(), pair_model::end))
                          : grid::by_state<double>{};
        const move_table moves = square(a, b).backward(bottoms[b], right, ended, *cells_);
        visit({a * side_cells, b * side_cells, *cells_, moves});
      }
      reach = rightmost + 1;
    }
  }

  /// `choose` picks each column's kind, from the logarithms of the weights that arrive by each.
  alignment walk_back(const auto& choose) {
    if (!std::isfinite(log_total_)) return {};
    std::pair held{SIZE_MAX, SIZE_MAX};
    const auto chosen = [&](std::size_t i, std::size_t j, std::size_t onward) {
      const std::pair own{i / side_cells, j / side_cells};
      if (std::exchange(held, own) != own) recompute(own.first, own.second, own.second + 1);
      return choose(arrivals(cells_->at(i % side_cells, j % side_cells), onward));
    };
    return path_from_end(query_.size() - 1, target_.size() - 1, chosen);
  }

 private:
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
      check_stop();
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

  /// Fills `cells_`. Squares are asked for from the last row up, none beyond `reach` columns.
  void recompute(std::size_t a, std::size_t b, std::size_t reach) {
    if (a / stripe_ < stripe_tops_.size()) {
      stripe_tops_.resize(a / stripe_ + 1);
      stripe_tops_.back().resize(reach);
      sweep_stripe(a - a % stripe_, stripe_tops_.back(), true);
      stripe_tops_.pop_back();
    }
    check_stop();
    auto& [top, left] = kept_[a % stripe_ * columns() + b];
    square(a, b).sweep(top, left, cells_.get());
  }

  /// The logarithm of a cell's sum for each state, times the move from it to `onward`.
  grid::by_state<double> arrivals(grid::by_state<double> sums, std::size_t onward,
                                  int exponent = -headroom) const {
    for (const grid::state from : grid::all_states) {
      const double move = weights_.next[from][onward];
      sums[from] =
          scaled_ ? log_of_scaled(sums[from], exponent) + std::log(move) : sums[from] + move;
    }
    return sums;
  }

  double log_total(int exponent) const {
    const auto [paired, inserted, deleted] = arrivals(cells_->last(), pair_model::end, exponent);
    return weights_.math.kind == arithmetic::tropical ? std::max({paired, inserted, deleted})
                                                      : log_add(log_add(paired, inserted), deleted);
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
  double log_total_ = 0;
};

// A path that falls out of range in one square may win later, so then only logarithms will do.
std::unique_ptr<pair_grid> summed_grid(const pair_model& model, letter_pair pair, bool comes_back) {
  const auto in = [&](arithmetic::name kind) {
    return std::make_unique<pair_grid>(model, pair, arithmetic{kind}, comes_back);
  };
  if (auto quick = in(arithmetic::probability); !quick->out_of_range()) return quick;
  return in(arithmetic::log_probability);
}

}  // namespace

std::vector<base_set> sets_of(std::string_view letters) {
  std::vector<base_set> sets{0};
  for (const char letter : letters) sets.push_back(bases_of(letter));
  return sets;
}

grid::by_state<double> emissions(const pair_model& model, unsigned query, unsigned target) {
  grid::by_state<double> sums{};
  for_each_emission(query, target, [&](grid::state kind, std::size_t place) {
    sums[kind] += model.probabilities()[place];
  });
  return sums;
}

pair_weights weights_of(const pair_model& model, arithmetic math) {
  const auto weight = [&](double p) {
    return math.kind == arithmetic::probability ? p : std::log(p);
  };
  pair_weights weights{math, {}, {}};
  for (const grid::state from : grid::all_states) {
    for (const grid::state to : grid::all_states)
      weights.next[from][to] = weight(model.next(from, to));
    weights.next[from][pair_model::end] = weight(model.ending(from));
  }
  for (unsigned a = 0; a <= any_base; ++a) {
    for (unsigned b = 0; b <= any_base; ++b)
      std::ranges::transform(emissions(model, a, b), weights.emit[b][a].begin(), weight);
  }
  weights.emit[0][0][grid::match] = math.one();
  return weights;
}

double sum_paths(const pair_model& model, letter_pair pair, const share_visitor& visit) {
  const std::unique_ptr<pair_grid> sums = summed_grid(model, pair, static_cast<bool>(visit));
  if (visit) sums->backward(visit);
  return sums->log_total();
}

double viterbi(const pair_model& model, letter_pair pair) {
  return pair_grid(model, pair, {arithmetic::tropical}, false).log_total();
}

alignment viterbi_path(const pair_model& model, letter_pair pair) {
  return pair_grid(model, pair, {arithmetic::tropical}, true).walk_back(largest_of);
}

alignment sample_path(const pair_model& model, letter_pair pair, random_numbers& random) {
  return summed_grid(model, pair, true)->walk_back([&](const grid::by_state<double>& logs) {
    return static_cast<grid::state>(random.pick(shares_of(logs)));
  });
}

}  // namespace dnadice::align
