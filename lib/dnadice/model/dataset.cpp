#include "dnadice/model/dataset.hpp"

#include <utility>

#include "dnadice/align/pairs.hpp"
#include "dnadice/support/checksum.hpp"
#include "dnadice/support/error.hpp"

namespace dnadice {
namespace {

template <class Data>
std::shared_ptr<const Data> borrowed(const Data& data) {
  return {std::shared_ptr<void>(), &data};
}

/// Each pair is one part, named after both of its records.
em::shard shard_of_pairs(const align::pair_list& pairs, std::string_view name) {
  em::shard found{0, 0, 0, em::escaped_name(name)};
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    const auto [number, query, target, rank] = pairs[k];
    const std::string names = fmt::format("{} with {}", query.name, target.name);
    const std::uint64_t letters =
        checksum(fmt::format("{} {}", target.start, target.letters), checksum(query.letters));
    found.sequence =
        checksum(fmt::format("{} {} {}\n", names, query.start, letters), found.sequence);
    found.letters += query.letters.size() + target.letters.size();
    found.parts.push_back({em::escaped_name(names), query.record_length, query.start,
                           query.start + query.letters.size(), letters});
  }
  em::sample_parts(found.parts);
  return found;
}

}  // namespace

dataset::dataset(const genome& records) : records_(borrowed(records)) {}
dataset::dataset(const align::pair_list& pairs) : pairs_(borrowed(pairs)) {}
dataset::dataset(genome&& records) : records_(std::make_shared<genome>(std::move(records))) {}
dataset::dataset(align::pair_list&& pairs)
    : pairs_(std::make_shared<align::pair_list>(std::move(pairs))) {}

const genome& dataset::records() const {
  if (is_paired()) throw usage_error("this needs single records, and pairs are for a pair HMM");
  return *records_;
}

const align::pair_list& dataset::pairs() const {
  if (!is_paired()) throw usage_error("a pair HMM needs pairs of sequences, not single records");
  return *pairs_;
}

em::shard dataset::as_shard(std::string_view name) const {
  return is_paired() ? shard_of_pairs(*pairs_, name) : em::shard_of(*records_, name);
}

}  // namespace dnadice
