#pragma once

#include "partitions/io/text_file.hpp"
#include "partitions/support/settings.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

/// The text with each {name} replaced by its value, and {{ by a brace. Throws BadLine, for an unknown
/// name only without `keeps_unknown_names`.
inline std::string filled_in(std::string_view text, const Settings::Values& values,
                             bool keeps_unknown_names = false) {
  constexpr size_t max_length = 100'000;  // placeholders that name each other can grow exponentially
  std::string result;
  for (size_t open = 0; (open = text.find('{')) != std::string_view::npos;) {
    result += text.substr(0, open);
    const size_t close = text.substr(open).starts_with("{{") ? open + 1 : text.find('}', open);
    if (close == std::string_view::npos)
      throw BadLine("{} has no closing brace; write {{{{ for a brace itself", in_quotes(text.substr(open)));
    const std::string name(text.substr(open + 1, close - open - 1));
    const bool is_unknown = text[close] == '}' && !values.contains(name);
    if (is_unknown && !keeps_unknown_names) {
      std::vector<std::string> known;
      for (const auto& entry : values) known.push_back(entry.first);
      throw BadLine("unknown placeholder {}; {}", in_quotes(name), suggest(name, known));
    }
    result += is_unknown ? "{" + name + "}" : text[close] == '}' ? values.at(name) : "{";
    if (result.size() > max_length) throw BadLine("a value exceeds the limit of {} bytes", max_length);
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

}  // namespace lockstep
