// SeqAn3 parses the records. What is here gives it clean lines, keeps count of them, and makes
// the checks that it lacks. A record of four plain lines needs no parsing, and goes past it.

#include <algorithm>
#include <array>
#include <exception>
#include <streambuf>

#include "dnadice/sequence/formats/formats.hpp"
#include "dnadice/sequence/formats/seqan_fastq.hpp"

namespace dnadice {
namespace {

/// Serves the lines that are not blank, one at a time, each ended by LF.
class line_buffer : public std::streambuf {
 public:
  line_buffer(const block_source& blocks, const std::string& source)
      : lines_(blocks, source, std::size_t{1} << 31) {}

  /// Called when a line has been read, before the next is fetched.
  std::function<void(std::string_view)> after_line = [](std::string_view) {};

  bool has_text() {
    underflow();
    throw_any_failure();
    return gptr() != egptr();
  }
  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  /// What is unread of the current line, without its end.
  std::string_view rest() const { return {gptr(), std::max(gptr(), egptr() - 1)}; }
  bool at_line_start() const { return gptr() == eback(); }
  void skip_line() { setg(eback(), egptr(), egptr()); }
  std::uint64_t number() const { return lines_.number(); }
  /// The lines after the current one.
  line_reader& following() { return lines_; }

 private:
  int_type underflow() override {
    try {
      if (gptr() == egptr() && !failure_) fetch_line();
    } catch (...) {
      // Some of SeqAn3's iterators are noexcept, so it is shown the end of the input instead.
      failure_ = std::current_exception();
      line_.clear();
      setg(line_.data(), line_.data(), line_.data());
    }
    return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*gptr());
  }

  void fetch_line() {
    after_line({eback(), egptr()});
    line_.clear();
    for (std::string_view line; line_.empty() && lines_.next(line);) {
      // SeqAn3 would take blanks around a line for part of a record's qualities.
      line_ = trimmed(with_plain_blanks(line));
      if (!line_.empty()) line_.push_back('\n');
    }
    setg(line_.data(), line_.data(), line_.data() + line_.size());
  }

  line_reader lines_;
  std::string line_;
  std::exception_ptr failure_;
};

/// Moves letters from SeqAn3 to the builder after every line, so that an error has its line.
class record_relay {
 public:
  record_relay(const block_source& blocks, record_sink& sink)
      : lines(blocks, sink.source()), sink_(sink) {}

  void read(std::string_view name) {
    const std::uint64_t first_line = lines.number();
    builder_ = &sink_.begin_record({name}, first_line);
    letters.clear();
    passed_ = 0;
    try {
      read_fastq_record(stream_, letters);
    } catch (const malformed_record& failure) {
      lines.throw_any_failure();
      sink_.fail(first_line, fmt::format("record {}: {}", sink_.record_name(), failure.what()));
    }
    lines.throw_any_failure();
    pass_letters();
  }

  void pass_letters() {
    const std::string_view fresh = std::string_view(letters).substr(passed_);
    if (fresh.empty()) return;
    const std::size_t taken = builder_->add_text(fresh).characters;
    if (taken < fresh.size()) {
      sink_.fail(lines.number(), not_a_nucleotide(fresh[taken], sink_.record_name()));
    }
    passed_ = letters.size();
  }

  std::size_t passed() const { return passed_; }

  line_buffer lines;
  std::string letters;

 private:
  record_sink& sink_;
  std::istream stream_{&lines};
  genome_builder* builder_ = nullptr;
  std::size_t passed_ = 0;
};

signed char lowest_of(std::string_view text) {
  signed char lowest = INT8_MAX;
  for (const char each : text) lowest = std::min(lowest, static_cast<signed char>(each));
  return lowest;
}

/// Takes the record of the current header, if it is a line of letters, '+' and a line of as many
/// qualities, as sequencers write it. SeqAn3 takes five times as long over one.
bool take_plain_fastq(std::string_view name, line_buffer& lines, record_sink& sink) {
  const std::uint64_t header_line = lines.number();
  std::array<std::string_view, 3> body;
  const bool plain = lines.following().next_if(body, [&body] {
    const auto& [letters, separator, qualities] = body;
    return !letters.empty() && letters.size() == qualities.size() && separator.starts_with('+') &&
           lowest_of(letters) >= '?' && lowest_of(qualities) > ' ';
  });
  if (!plain) return false;
  const std::string_view letters = body.front();
  const std::size_t taken = sink.begin_record({name}, header_line).add_text(letters).characters;
  if (taken < letters.size())
    sink.fail(header_line + 1, not_a_nucleotide(letters[taken], sink.record_name()));
  sink.end_record();
  lines.skip_line();
  return true;
}

}  // namespace

void parse_fastq(const block_source& blocks, record_sink& sink) {
  record_relay relay(blocks, sink);
  relay.lines.after_line = [&](std::string_view) {
    // Early Illumina reads have '.' for a base that was not called.
    std::replace(relay.letters.begin() + relay.passed(), relay.letters.end(), '.', 'N');
    relay.pass_letters();
  };
  while (relay.lines.has_text()) {
    std::string_view header = relay.lines.rest();
    const std::uint64_t line = relay.lines.number();
    if (!header.starts_with('@')) sink.fail(line, "expected '@' and the name of a FASTQ record");
    header.remove_prefix(1);
    const std::string_view name = take_word(header);
    if (take_plain_fastq(name, relay.lines, sink)) continue;
    relay.read(name);
    if (!relay.lines.at_line_start()) {
      sink.fail(line,
                fmt::format("record {} has not as many qualities as bases; the file is damaged",
                            sink.record_name()));
    }
    sink.end_record();
  }
}

}  // namespace dnadice
