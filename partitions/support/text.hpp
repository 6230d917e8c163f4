#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep {

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
/// The two ends of "LO..HI". Without the dots, the text is both.
std::pair<std::string_view, std::string_view> split_range(std::string_view text);
std::string joined(const std::vector<std::string>& items, std::string_view separator = ", ");

/// User text for an error message: in quotes, shortened, without control characters.
std::string in_quotes(std::string_view text);

/// Replaces the bytes that are not UTF-8, as writing `text` to JSON does.
std::string as_utf8(const std::string& text);

/// The whole text as a number, or nothing.
std::optional<std::int64_t> to_integer(std::string_view text);
std::optional<double> to_real(std::string_view text);

/// The one of `known` that `name` begins or misspells, if any.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& known);
/// "did you mean ...", or else the choices, to end a message about a name that is none of `known`.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace lockstep
