#include "partitions/formats/attribute_dict.hpp"

#include "partitions/io/text_file.hpp"

namespace lockstep {
namespace {

/// Removes and returns the text before the first `terminator` that is outside quotes and brackets.
std::string_view take_dict_token(std::string_view& rest, char terminator) {
  size_t end = 0;
  char open_quote = 0;
  for (int depth = 0; end < rest.size() && (rest[end] != terminator || depth > 0 || open_quote != 0); ++end) {
    const char c = rest[end];
    if (open_quote != 0) {
      if (c == '\\') ++end;
      if (c == open_quote) open_quote = 0;
    } else if (c == '\'' || c == '"') {
      open_quote = c;
    } else {
      depth += int{std::string_view("([{").contains(c)} - int{std::string_view(")]}").contains(c)};
    }
  }
  std::string_view token = trimmed(rest.substr(0, end));
  rest.remove_prefix(std::min(end + 1, rest.size()));
  if (token.starts_with("np.") && token.ends_with(')'))
    token = token.substr(0, token.size() - 1).substr(token.find('(') + 1);
  const bool is_quoted = token.size() >= 2 && (token.starts_with('\'') || token.starts_with('"'));
  return is_quoted ? token.substr(1, token.size() - 2) : token;
}

}  // namespace

std::vector<std::pair<std::string_view, std::string_view>> parse_attribute_dict(std::string_view cell) {
  if (!cell.starts_with('{') || !cell.ends_with('}'))
    throw BadLine("expected edge attributes in braces, not {}", in_quotes(cell));
  std::vector<std::pair<std::string_view, std::string_view>> entries;
  for (std::string_view rest = trimmed(cell.substr(1, cell.size() - 2)); !rest.empty();) {
    const std::string_view key = take_dict_token(rest, ':');
    entries.emplace_back(key, take_dict_token(rest, ','));
  }
  return entries;
}

}  // namespace lockstep
