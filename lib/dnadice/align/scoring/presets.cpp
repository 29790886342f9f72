#include <algorithm>
#include <bit>
#include <cmath>

#include "dnadice/align/scoring/matrix_file.hpp"
#include "dnadice/sequence/alphabet.hpp"

namespace dnadice::align {
namespace {

// Todd Lowe's NUC.4.4, which EMBOSS calls EDNAFULL. Its 10 to open a gap includes the first space.
constexpr std::string_view emboss_matrix = R"(gap_open_penalty = 9.5
gap_extend_penalty = 0.5
   A  T  G  C  S  W  R  Y  K  M  B  V  H  D  N
A  5 -4 -4 -4 -4  1  1 -4 -4  1 -4 -1 -1 -1 -2
T -4  5 -4 -4 -4  1 -4  1  1 -4 -1 -4 -1 -1 -2
G -4 -4  5 -4  1 -4  1 -4  1 -4 -1 -1 -4 -1 -2
C -4 -4 -4  5  1 -4 -4  1 -4  1 -1 -1 -1 -4 -2
S -4 -4  1  1 -1 -4 -2 -2 -2 -2 -1 -1 -3 -3 -1
W  1  1 -4 -4 -4 -1 -2 -2 -2 -2 -3 -3 -1 -1 -1
R  1 -4  1 -4 -2 -2 -1 -4 -2 -2 -3 -1 -3 -1 -1
Y -4  1 -4  1 -2 -2 -4 -1 -2 -2 -1 -3 -1 -3 -1
K -4  1  1 -4 -2 -2 -2 -2 -1 -4 -1 -3 -3 -1 -1
M  1 -4 -4  1 -2 -2 -2 -2 -4 -1 -3 -1 -1 -3 -1
B -4 -1 -1 -1 -1 -3 -3 -1 -1 -3 -1 -2 -2 -2 -1
V -1 -4 -1 -1 -1 -3 -1 -3 -3 -1 -2 -1 -2 -2 -1
H -1 -1 -4 -1 -3 -1 -3 -1 -3 -1 -2 -2 -1 -2 -1
D -1 -1 -1 -4 -3 -1 -1 -3 -1 -3 -2 -2 -2 -1 -1
N -2 -2 -2 -2 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1 -1)";

// HOXD70 (Chiaromonte, Yap and Miller 2002).
constexpr std::string_view lastz_matrix = R"(gap_open_penalty = 400
gap_extend_penalty = 30
fill_score = -100
     A    C    G    T
A   91 -114  -31 -123
C -114  100 -125  -31
G  -31 -125  100 -114
T -123  -31 -114   91)";

/// Two letters that share a base earn the rounded mean over the bases of the vaguer one.
matrix_file blast_matrix(int match, int mismatch, small_fraction space, small_fraction gap) {
  matrix_file file{.space = space, .gap = gap};
  for (const char a : scored_letters) {
    for (const char b : scored_letters) {
      const double bases = std::max(std::popcount(bases_of(a)), std::popcount(bases_of(b)));
      const bool share = (bases_of(a) & bases_of(b)) != 0;
      file.entries[letter_index(a)][letter_index(b)] = small_fraction{
          share ? std::llround((match - (bases - 1) * mismatch) / bases) : -mismatch};
    }
  }
  return file;
}

}  // namespace

matrix_file matrix_of(preset name) {
  if (name == preset::blastn) return blast_matrix(2, 3, {2}, {5});
  if (name == preset::megablast) return blast_matrix(1, 2, {5, 2}, {0});
  return parse_matrix(name == preset::lastz ? lastz_matrix : emboss_matrix, "preset");
}

mode mode_of(preset name) { return name == preset::needle ? mode::overlap : mode::local; }

}  // namespace dnadice::align
