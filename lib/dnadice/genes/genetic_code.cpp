#include "dnadice/genes/genetic_code.hpp"

#include <bit>

#include "dnadice/sequence/alphabet.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice::genes {

genetic_code code_of_table(std::int64_t number) {
  for (const genetic_code code : {genetic_code::bacterial, genetic_code::mycoplasma}) {
    if (table_of(code) == number) return code;
  }
  throw usage_error("the genetic code must be table 11 or 4, not {}", number);
}

char amino_acid(std::string_view codon, genetic_code code) {
  // In the order AAA, AAC, AAG, AAT, ACA, …
  const std::string_view acids =
      code == genetic_code::bacterial
          ? "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
          : "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSSWCWCLFLF";
  char agreed = 'X';
  for (unsigned first = bases_of(codon[0]); first != 0; first &= first - 1) {
    for (unsigned second = bases_of(codon[1]); second != 0; second &= second - 1) {
      for (unsigned third = bases_of(codon[2]); third != 0; third &= third - 1) {
        const char acid = acids[16 * std::countr_zero(first) + 4 * std::countr_zero(second) +
                                std::countr_zero(third)];
        if (agreed != 'X' && agreed != acid) return 'X';
        agreed = acid;
      }
    }
  }
  return agreed;
}

std::string translate(std::string_view letters, genetic_code code) {
  std::string acids;
  for (; letters.size() >= 3; letters.remove_prefix(3)) acids += amino_acid(letters, code);
  return acids;
}

}  // namespace dnadice::genes
