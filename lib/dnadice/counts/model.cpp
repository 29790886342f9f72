#include "dnadice/counts/model.hpp"

#include <charconv>

#include "dnadice/support/error.hpp"

namespace dnadice::counts {

data_source noting_records(const data_source& data, std::vector<std::string>& records) {
  return [&](const tally& asked) {
    table counted = data(asked);
    records = counted.records;
    return counted;
  };
}

fit mle(const model& chosen, const data_source& data, const fit_options& options) {
  std::vector<std::string> records;
  fit result = chosen.fit(noting_records(data, records), options);
  if (!records.empty()) result.details.push_back({"records", records});
  if (result.critical && !options.list_points) result.critical->points.clear();
  return result;
}

std::vector<std::size_t> numbers_in(std::string_view name) {
  std::vector<std::size_t> numbers;
  const std::string_view family = name.substr(0, name.find(':'));
  for (const char* at = family.end(); at != name.end();) {
    std::uint32_t number = 0;
    const auto [end, failure] = std::from_chars(at + 1, name.end(), number);
    if (failure != std::errc() || (*at != ':' && *at != 'x')) {
      throw usage_error(
          "'{}' is not a model's name; '{}' takes whole numbers, each after ':' or 'x'", name,
          family);
    }
    numbers.push_back(number);
    at = end;
  }
  return numbers;
}

tally tally::for_outcomes(std::size_t outcomes) {
  const std::size_t length = word_length(outcomes);
  return length > 0 ? tally{unit::words, length} : tally();
}

}  // namespace dnadice::counts
