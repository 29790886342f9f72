// The scores of pairs of letters, in lanes. Highway includes this file once for each instruction
// set. Each class is `set` to the target's codes in some columns, and then asked row by row.

#if defined(DNADICE_ALIGN_LANE_SCORES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DNADICE_ALIGN_LANE_SCORES_INL
#undef DNADICE_ALIGN_LANE_SCORES_INL
#else
#define DNADICE_ALIGN_LANE_SCORES_INL
#endif

#include <bit>

#include "dnadice/align/sweep/lane_sweep.hpp"
#include "dnadice/support/simd/select-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace dnadice::HWY_NAMESPACE {

void for_each_letter(align::letter_set letters, const auto& visit) {
  for (; letters != 0; letters &= letters - 1) visit(std::countr_zero(letters));
}

/// `score_of(letter)` in the lanes that hold a base or one of `others`, and `rest` in the rest.
template <class Lanes>
Lanes by_letter(const Lanes& codes, align::letter_set others, Lanes rest, const auto& score_of) {
  const auto offer = [&](int letter) {
    rest = where_equal(codes, Lanes(letter), score_of(letter), rest);
  };
#pragma GCC unroll 4
  for (int base = 0; base < 4; ++base) offer(base);
  if (HWY_UNLIKELY(others != 0)) for_each_letter(others, offer);
  return rest;
}

/// One letter of the query against lanes of the target, which have at most these `others`.
template <class Lanes>
Lanes row_scores(const align::grid_rules& rules, int letter, const Lanes& codes,
                 align::letter_set others) {
  return by_letter(codes, others, Lanes(rules.filling),
                   [&](int other) { return Lanes(rules.weights.pair[letter][other]); });
}

/// A match or a mismatch.
template <class T>
class plain_scores {
 public:
  using lanes = pack<T>;

  explicit plain_scores(const align::lane_sweep& job)
      : query_(static_cast<const lanes*>(job.query)),
        match_(job.rules->weights.pair[0][0]),
        mismatch_(job.rules->weights.pair[0][1]) {}

  void set(std::size_t column, const lanes& codes) {
    columns_[column] = where_above(codes, lanes(align::ambiguous - 1), lanes(-1), codes);
  }
  lanes operator()(std::size_t row, std::size_t column) const {
    return where_equal(query_[row], columns_[column], match_, mismatch_);
  }

 private:
  const lanes* query_;
  lanes match_;
  lanes mismatch_;
  lanes columns_[align::step_columns];
};

/// Any matrix: each column has its scores against each letter of the query. If the lanes have
/// `OneQuery`, a cell only loads its score (Rognes 2011). `OnlyBases` promises that no
/// other letter of the query has scores of its own, which saves a branch in each cell.
template <class T, bool OneQuery, bool OnlyBases = false>
class profile_scores {
 public:
  using lanes = pack<T>;

  explicit profile_scores(const align::lane_sweep& job)
      : rules_(*job.rules),
        query_(static_cast<const T*>(job.query)),
        query_letters_(job.query_letters),
        query_others_(rules_.ambiguous_is_filling ? 0 : job.query_letters & ~align::four_bases),
        target_others_(rules_.ambiguous_is_filling ? 0 : job.target_letters & ~align::four_bases) {}

  void set(std::size_t column, const lanes& codes) {
    for_each_letter(OneQuery ? query_letters_ : align::four_bases | query_others_, [&](int letter) {
      lanes& score = profile_[letter][column] = row_scores(rules_, letter, codes, target_others_);
      if (OneQuery) score = where_equal(codes, lanes(align::filling_code), lanes(0), score);
    });
  }
  lanes operator()(std::size_t row, std::size_t column) const {
    if constexpr (OneQuery) return profile_[query_[row]][column];
    return by_letter(reinterpret_cast<const lanes*>(query_)[row], OnlyBases ? 0 : query_others_,
                     filling_, [&](int letter) { return profile_[letter][column]; });
  }

 private:
  const align::grid_rules& rules_;
  const T* query_;
  align::letter_set query_letters_;
  align::letter_set query_others_;
  align::letter_set target_others_;
  lanes filling_ = lanes(rules_.filling);
  lanes profile_[align::scored_letters.size()][align::step_columns];
};

}  // namespace dnadice::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
