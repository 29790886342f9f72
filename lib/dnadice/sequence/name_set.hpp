#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dnadice {

/// Names in the order of their insertion. They lie end to end behind an open-addressed table: a
/// node-based set would cost more than all else that is done for a short record.
class name_set {
 public:
  std::size_t size() const { return starts_.size() - 1; }
  std::string_view operator[](std::size_t index) const {
    return std::string_view(text_).substr(starts_[index], starts_[index + 1] - starts_[index]);
  }

  /// Adds `name`, or returns the index that it already has.
  std::optional<std::size_t> insert(std::string_view name) {
    if (2 * size() >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
    std::size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].number != 0; at = (at + 1) & (slots_.size() - 1)) {
      const std::size_t index = slots_[at].number - 1;
      if (slots_[at].hash == hash && (*this)[index] == name) return index;
    }
    starts_.push_back(text_.append(name).size());
    slots_[at] = {hash, static_cast<std::uint32_t>(size())};
    return std::nullopt;
  }

 private:
  struct slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  ///< The name's index plus one, or 0 in a free slot.
  };

  void grow() {
    std::vector<slot> grown(std::max<std::size_t>(64, 2 * slots_.size()));
    for (const slot& each : slots_) {
      if (each.number == 0) continue;
      std::size_t at = each.hash & (grown.size() - 1);
      while (grown[at].number != 0) at = (at + 1) & (grown.size() - 1);
      grown[at] = each;
    }
    slots_ = std::move(grown);
  }

  std::string text_;
  std::vector<std::size_t> starts_{0};
  std::vector<slot> slots_;
};

}  // namespace dnadice
