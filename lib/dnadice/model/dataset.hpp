#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "dnadice/em/shard.hpp"
#include "dnadice/sequence/genome.hpp"

namespace dnadice {

namespace align {
class pair_list;
}

/// What a model is trained on or scores: records, or pairs of them. It is cheap to copy.
class dataset {
 public:
  /// These refer to their argument.
  dataset(const genome& records);
  dataset(const align::pair_list& pairs);
  /// These take it over.
  dataset(genome&& records);
  dataset(align::pair_list&& pairs);

  bool is_paired() const { return pairs_ != nullptr; }
  /// Each throws a `usage_error` for data of the other form.
  const genome& records() const;
  const align::pair_list& pairs() const;

  /// `name` is for messages.
  em::shard as_shard(std::string_view name) const;

 private:
  std::shared_ptr<const genome> records_;
  std::shared_ptr<const align::pair_list> pairs_;
};

}  // namespace dnadice
