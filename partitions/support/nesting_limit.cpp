#include "partitions/support/nesting_limit.hpp"

#include <algorithm>
#include <vector>

#include "partitions/support/errors.hpp"

namespace lockstep {
namespace {

/// Returns the offset of the last character of the string literal that starts at `start`.
size_t find_string_end(std::string_view text, size_t start) {
  const char quote = text[start];
  const std::string triple_quote(3, quote);
  const bool is_multiline = text.substr(start).starts_with(triple_quote);
  for (size_t offset = start + (is_multiline ? 3 : 1); offset < text.size(); ++offset) {
    if (text[offset] == '\\' && quote == '"') {
      ++offset;
    } else if (!is_multiline && text[offset] == quote) {
      return offset;
    } else if (is_multiline && text.substr(offset).starts_with(triple_quote)) {
      // The content may end in quotes, so the literal ends with the last one of the sequence.
      return std::min(text.find_first_not_of(quote, offset), text.size()) - 1;
    }
  }
  return text.size();
}

}  // namespace

void require_nesting_limit(std::string_view text, const std::string& label, int max_depth) {
  std::vector<int> bracket_depths{0};  // the depth just inside each open bracket
  int depth = 0;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    const char character = text[offset];
    if (character == '"' || character == '\'') {
      offset = find_string_end(text, offset);
    } else if (character == '#') {
      offset = std::min(text.find('\n', offset), text.size()) - 1;
    } else if (character == '.') {
      ++depth;
    } else if (character == '[' || character == '{') {
      bracket_depths.push_back(++depth);
    } else if (character == ']' || character == '}') {
      if (bracket_depths.size() > 1) bracket_depths.pop_back();
    } else if (character == ',' || character == '\n') {
      depth = bracket_depths.back();
    }
    if (depth > max_depth) {
      throw InputError("{}, line {}: the document nests too deeply; the limit is {} levels", label,
                       std::ranges::count(text.substr(0, offset), '\n') + 1, max_depth);
    }
  }
}

}  // namespace lockstep
