#pragma once

#include <string>
#include <vector>

namespace lockstep::test {

/// Every parser of files that this project writes itself.
std::vector<std::string> parser_names();

/// Reads the file with that parser, on one rank. Returns false if it is refused as bad input; any other
/// failure escapes.
bool parse_as(const std::string& parser, const std::string& path);

}  // namespace lockstep::test
