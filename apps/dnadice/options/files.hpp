#pragma once

// The options and files that commands share.

#include <functional>
#include <optional>

#include "cli/command.hpp"
#include "dnadice/output/output_file.hpp"
#include "dnadice/sequence/reader.hpp"

namespace dnadice::cli {

/// -r/--region, --regions, --feature, --circular and --skip-masked.
options genome_options();

/// What `genome_options()` were given as. A command may change the result before it reads.
read_options reading_options(const arguments& given, const alphabet& symbols = {});

/// The lines of a file of intervals that any option names, as --feature chooses them.
std::vector<region> read_intervals(const arguments& given, const std::string& path);

/// The command's inputs: at least one, and each of them there to be read.
const std::vector<std::string>& input_paths(const arguments& given);

/// Reads the inputs as one genome, whole or batch by batch, as `genome_options()` say.
genome read_inputs(const arguments& given, const alphabet& symbols = {});
void stream_inputs(const arguments& given, const std::function<void(genome&)>& visit,
                   const alphabet& symbols = {});

/// Opens the file of an output option, or standard output if it was not given. Call this before
/// the work, and `commit()` after it. A file that any other argument names is refused.
output::output_file open_output(const arguments& given, std::string_view option = "output");
/// The same for an output that is written only on request.
std::optional<output::output_file> open_optional_output(const arguments& given,
                                                        std::string_view option);

}  // namespace dnadice::cli
