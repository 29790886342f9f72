#include "dnadice/align/pair_sweep.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numbers>

#include "dnadice/semiring/log_probability.hpp"
#include "dnadice/semiring/probability.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::align {
namespace {

constexpr std::size_t side_cells = 64;  // Of a square that shares one scale.
constexpr std::size_t strip_columns = 2;
constexpr double negligible_share = 1e-18;

/// The edges into one side of a square. Probabilities are these times 2^exponent.
struct square_side {
  std::array<grid::edge<double>, side_cells> edges;
  double corner;  ///< Of a top side: the diagonal from the cell left of its first.
  int exponent = INT32_MIN / 2;
};

template <semiring S>
class pair_grid {
 public:
  pair_grid(const pair_model& model, letter_pair pair)
      : query_(sets_of(pair.query)), target_(sets_of(pair.target)) {
    for (const grid::state from : grid::all_states) {
      for (const grid::state to : grid::all_states)
        gaps_.weight[from][to] = weight(model.next[from][to]);
      ending_[from] = weight(model.has_end() ? model.next[from][pair_model::end] : 1);
    }
    for (unsigned a = 0; a <= any_base; ++a) {
      for (unsigned b = 0; b <= any_base; ++b)
        std::ranges::transform(emissions(model, a, b), emissions_[b][a].begin(), weight);
    }
    emissions_[0][0][grid::match] = S::one();
    // Rows of squares are kept in stripes: every stripe's top, and all sides in one stripe.
    constexpr std::size_t cheap_squares = 16384;
    stripe_ = std::min(rows(), std::max<std::size_t>(std::sqrt(rows()), cheap_squares / columns()));
  }

  /// The logarithm of the total.
  double forward(bool for_retrace) {
    square_side closed{};
    closed.edges.fill({S::zero(), S::zero()});
    closed.corner = S::zero();
    closed_ = closed;
    std::vector<square_side> tops(columns(), closed);
    tops[0].corner = S::one();
    tops[0].exponent = 0;
    for (std::size_t first = 0; first < rows(); first += stripe_) {
      if (for_retrace) stripe_tops_.push_back(tops);
      sweep_stripe(first, tops, for_retrace && first + stripe_ >= rows());
    }
    return log_total_;
  }

  void retrace(const share_visitor& visit) {
    upward_.assign(target_.size(), 0);
    leftward_.assign(query_.size(), 0);
    diagonal_.assign(query_.size() + target_.size(), 0);
    cells_.resize(side_cells * side_cells);
    std::size_t reach = columns();
    for (std::size_t a = rows(); a-- > 0;) {
      if ((a + 1) % stripe_ == 0 && a + 1 < rows()) {
        stripe_tops_[a / stripe_].resize(reach);
        sweep_stripe(a + 1 - stripe_, stripe_tops_[a / stripe_], true);
      }
      std::size_t rightmost = 0;
      for (std::size_t b = reach; b-- > 0;) {
        if (!has_share(a, b)) continue;
        rightmost = std::max(rightmost, b);
        retrace_square(a, b, visit);
      }
      reach = rightmost + 1;
    }
  }

 private:
  static constexpr bool scaled = std::same_as<S, probability<>>;
  static constexpr bool selective = std::same_as<S, tropical<>>;

  static double weight(double p) { return scaled ? p : std::log(p); }
  static double ratio(double part, double whole) {
    return scaled ? part / whole : std::exp(part - whole);
  }

  /// From index 1; no base stands before the first letter.
  static std::vector<base_set> sets_of(std::string_view letters) {
    std::vector<base_set> sets{0};
    for (const char letter : letters) sets.push_back(bases_of(letter));
    return sets;
  }

  std::size_t rows() const { return (query_.size() + side_cells - 1) / side_cells; }
  std::size_t columns() const { return (target_.size() + side_cells - 1) / side_cells; }
  std::size_t height(std::size_t a) const {
    return std::min(side_cells, query_.size() - a * side_cells);
  }
  std::size_t width(std::size_t b) const {
    return std::min(side_cells, target_.size() - b * side_cells);
  }
  bool is_last(std::size_t a, std::size_t b) const { return a + 1 == rows() && b + 1 == columns(); }

  void sweep_stripe(std::size_t first, std::vector<square_side>& tops, bool keep) {
    if (keep) kept_.resize(stripe_ * columns());
    for (std::size_t a = first; a < std::min(rows(), first + stripe_); ++a) {
      square_side left = closed_;
      for (std::size_t b = 0; b < tops.size(); ++b) {
        share_scale(tops[b], left, height(a), width(b));
        if (keep) kept_[(a - first) * columns() + b] = {tops[b], left};
        if (!is_last(a, b)) {
          sweep_square(a, b, tops[b], left, grid::no_visit);
          continue;
        }
        cells_.resize(side_cells * side_cells);
        fill_cells(a, b, tops[b], left);
        const grid::by_state<double>& last = cell_at(height(a) - 1, width(b) - 1);
        double total = S::zero();
        for (const grid::state from : grid::all_states)
          total = plus_times<S>(total, last[from], ending_[from]);
        log_total_ = scaled ? std::log(total) + left.exponent * std::numbers::ln2 : total;
      }
    }
  }

  // Probabilities only fall within a square, so its largest input starts near the top of the range.
  static void share_scale(square_side& top, square_side& left, std::size_t height,
                          std::size_t width) {
    if constexpr (scaled) {
      constexpr int headroom = 900;
      const auto used = [&](square_side& side) {
        return std::span(side.edges).first(&side == &top ? width : height);
      };
      left.corner = 0;
      int exponent = square_side{}.exponent;
      for (square_side* side : {&top, &left}) {
        double most = side->corner;
        for (const auto& edge : used(*side)) most = std::max({most, edge.diagonal, edge.gap});
        if (most > 0) exponent = std::max(exponent, side->exponent + std::ilogb(most) - headroom);
      }
      for (square_side* side : {&top, &left}) {
        const int shift =
            std::clamp(std::exchange(side->exponent, exponent) - exponent, -2000, 2000);
        const double first = std::ldexp(1.0, shift / 2);
        const double second = std::ldexp(1.0, shift - shift / 2);
        side->corner = side->corner * first * second;
        for (auto& edge : used(*side))
          edge = {edge.diagonal * first * second, edge.gap * first * second};
      }
    }
  }

  /// Turns the sides into a square into the sides out of it.
  void sweep_square(std::size_t a, std::size_t b, square_side& top, square_side& left,
                    const auto& visit) const {
    const base_set* const query = query_.data() + a * side_cells;
    const grid::markov_gaps<S> gaps = gaps_;
    double corner = std::exchange(top.corner, left.edges[height(a) - 1].diagonal);
    for (std::size_t first = 0; first < width(b); first += strip_columns) {
      std::array<grid::edge<double>, strip_columns> above{};
      std::array<const grid::by_state<double>*, strip_columns> emitted{};
      for (std::size_t c = 0; c < strip_columns; ++c) {
        const bool real = first + c < width(b);
        above[c] = real ? top.edges[first + c] : closed_.edges[0];
        emitted[c] = emissions_[real ? target_[b * side_cells + first + c] : 0].data();
      }
      double carried = std::exchange(corner, above.back().diagonal);
      grid::descend<S>(
          {0, height(a)}, above, carried, left.edges.data(), left.edges.data(), gaps,
          [&](std::size_t r, std::size_t c) -> const auto& { return emitted[c][query[r]]; },
          [&](std::size_t r, std::size_t c, const auto& last, const auto&) {
            visit(r, first + c, last);
          });
      std::ranges::copy(above, top.edges.begin() + first);
    }
  }

  grid::by_state<double>& cell_at(std::size_t r, std::size_t c) {
    return cells_[c * side_cells + r];
  }

  void fill_cells(std::size_t a, std::size_t b, square_side top, square_side left) {
    sweep_square(a, b, top, left, [&](std::size_t r, std::size_t c, const auto& last) {
      for (const grid::state kind : grid::all_states) cell_at(r, c)[kind] = last[kind];
    });
  }

  std::size_t diagonal_of(std::size_t i, std::size_t j) const { return query_.size() + j - i; }

  bool has_share(std::size_t a, std::size_t b) const {
    const auto any = [](const std::vector<double>& shares, std::size_t first, std::size_t count) {
      return std::ranges::any_of(std::span(shares).subspan(first, count),
                                 [](double share) { return share > 0; });
    };
    const std::size_t i = a * side_cells;
    const std::size_t j = b * side_cells;
    return is_last(a, b) || any(upward_, j, width(b)) || any(leftward_, i, height(a)) ||
           any(diagonal_, diagonal_of(i + height(a) - 1, j), height(a) + width(b) - 1);
  }

  void retrace_square(std::size_t a, std::size_t b, const share_visitor& visit) {
    const auto& [top, left] = kept_[a % stripe_ * columns() + b];
    fill_cells(a, b, top, left);
    for (std::size_t c = width(b); c-- > 0;) {
      for (std::size_t r = height(a); r-- > 0;) {
        const std::size_t i = a * side_cells + r;
        const std::size_t j = b * side_cells + c;
        const grid::by_state<double*> lines{&diagonal_[diagonal_of(i, j)], &upward_[j],
                                            &leftward_[i]};
        const bool ends = i + 1 == query_.size() && j + 1 == target_.size();
        if (!ends && *lines[0] + *lines[1] + *lines[2] == 0) continue;
        cell_share share{i, j, {}, {}};
        if (ends) divide(1, pair_model::end, cell_at(r, c), share);
        for (const grid::state to : grid::all_states) {
          if (*lines[to] > 0) divide(*lines[to], to, cell_at(r, c), share);
        }
        for (const grid::state from : grid::all_states)
          *lines[from] = share.last[from] > negligible_share ? share.last[from] : 0;
        visit(share);
      }
    }
  }

  /// Divides what leaves a cell towards `to` among the states that it came from.
  void divide(double leaving, std::size_t to, const grid::by_state<double>& last,
              cell_share& share) const {
    grid::by_state<double> parts{};
    for (const grid::state from : grid::all_states)
      parts[from] =
          S::times(last[from], to == pair_model::end ? ending_[from] : gaps_.weight[from][to]);
    const double whole = S::plus(S::plus(parts[0], parts[1]), parts[2]);
    for (const grid::state from : grid::all_states) {
      if (selective && parts[from] != whole) continue;
      share.moves[from][to] = selective ? leaving : leaving * ratio(parts[from], whole);
      share.last[from] += share.moves[from][to];
      if (selective) return;
    }
  }

  std::vector<base_set> query_;
  std::vector<base_set> target_;
  grid::markov_gaps<S> gaps_{};
  grid::by_state<double> ending_{};
  std::array<std::array<grid::by_state<double>, any_base + 1>, any_base + 1> emissions_{};

  std::size_t stripe_ = 1;
  square_side closed_{};
  std::vector<std::vector<square_side>> stripe_tops_;
  std::vector<std::array<square_side, 2>> kept_;
  std::vector<grid::by_state<double>> cells_;
  double log_total_ = 0;

  // The share on its way back to the next cell of each column, row and diagonal.
  std::vector<double> upward_;
  std::vector<double> leftward_;
  std::vector<double> diagonal_;
};

template <semiring S>
double finish_sweep(pair_grid<S>& cells, double log_total, const share_visitor& visit) {
  if (visit && std::isfinite(log_total)) cells.retrace(visit);
  return log_total;
}

template <semiring S>
double sweep_in_logarithms(const pair_model& model, letter_pair pair, const share_visitor& visit) {
  pair_grid<S> cells(model, pair);
  return finish_sweep(cells, cells.forward(visit != nullptr), visit);
}

}  // namespace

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
  pair_grid<probability<>> cells(model, pair);
  std::feclearexcept(FE_ALL_EXCEPT);
  const double log_total = cells.forward(visit != nullptr);
  // A path that falls out of range in one square may win later, so then only logarithms will do.
  if (std::fetestexcept(FE_UNDERFLOW | FE_OVERFLOW) == 0)
    return finish_sweep(cells, log_total, visit);
  return sweep_in_logarithms<log_probability<>>(model, pair, visit);
}

double viterbi(const pair_model& model, letter_pair pair, const share_visitor& visit) {
  return sweep_in_logarithms<tropical<>>(model, pair, visit);
}

}  // namespace dnadice::align
