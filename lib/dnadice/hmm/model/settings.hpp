#pragma once

#include <array>
#include <string_view>
#include <variant>

#include "dnadice/support/model_file.hpp"

namespace dnadice::hmm {

/// A key at the top of a model file that belongs to a user of the model.
struct setting_key {
  enum kind { probability, count, flag };

  std::string_view name;
  kind type;
  int format;  ///< The first that has it.

  std::variant<double, bool> read(const model_value& value) const {
    if (type == flag) return value.flag();
    return type == probability ? value.probability()
                               : static_cast<double>(value.integer(0, 1'000'000));
  }
};

inline constexpr std::array setting_keys{
    setting_key{"threshold", setting_key::probability, 1},
    setting_key{"genome_gc", setting_key::probability, 1},
    setting_key{"needs_depletion", setting_key::flag, 1},
    setting_key{"self_train", setting_key::flag, 2},
    setting_key{"own_background", setting_key::flag, 2},
    setting_key{"discriminative", setting_key::flag, 2},
    setting_key{"seed_cpg", setting_key::count, 2},
    setting_key{"seed_length", setting_key::count, 2},
    setting_key{"reach", setting_key::count, 2},
    setting_key{"min_length", setting_key::count, 2},
};

}  // namespace dnadice::hmm
