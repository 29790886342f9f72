#pragma once

#include <functional>
#include <string_view>

namespace dnadice {

/// Receives a one-line account of long work, from any thread. May be empty.
using progress = std::function<void(std::string_view)>;

}  // namespace dnadice
