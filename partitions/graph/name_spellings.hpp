#pragma once
// Different spellings of one node name: integers in floating-point notation (3.0, 1e+05), and Unicode forms.

#include "partitions/graph/node_names.hpp"

namespace lockstep {

/// The value of a plain integer, or of an integer below 2^53 in floating-point notation that is not
/// `is_rounded_integer`.
std::optional<int64_t> parse_integer_name(std::string_view name);

/// Whether `name` has the form in which spreadsheets and printf's %g drop an integer's last digits, such as
/// 1.23457E+11, or is a floating-point number too large to be exact.
bool is_rounded_integer(std::string_view name);

/// Collective: like `NodeNames::of_texts`, but all spellings of a name are one node. If all `mentions` are
/// integers, the nodes get plain integer names. A text name is replaced by its alias only if that occurs too.
NodeNames index_node_names(const Communicator& comm, std::span<const std::string_view> mentions,
                           Array<int64_t>& ids);

/// The canonical spelling of a text `name`: 3 for 3.0, or the normalised form of non-ASCII text. 12e4 has
/// none, since it may be hexadecimal.
std::optional<std::string> get_name_alias(std::string_view name);

}  // namespace lockstep
