#pragma once
// Formats that are recognised only to be refused by name. Many would otherwise parse as an edge list.

#include "partitions/io/input_file.hpp"

namespace lockstep {

/// Throws InputError if the suffix of `file`, or its content `beginning`, identifies an unsupported format.
void refuse_unsupported_format(const InputFile& file, std::string_view beginning = {});

}  // namespace lockstep
