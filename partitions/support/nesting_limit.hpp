#pragma once

#include <string>
#include <string_view>

namespace lockstep {

constexpr int default_nesting_limit = 64;

/// Throws InputError if the brackets and dotted keys of JSON or TOML `text` nest deeper than `max_depth`.
/// Call it before parsing: the libraries copy, print and destroy documents recursively. A TOML table header
/// and the entries under it are measured separately.
void require_nesting_limit(std::string_view text, const std::string& label,
                           int max_depth = default_nesting_limit);

}  // namespace lockstep
