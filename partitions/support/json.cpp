#include "partitions/support/json.hpp"

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

template <class Document>
Document parse_json(std::string_view text, const std::string& label, int max_depth) {
  require_nesting_limit(text, label, max_depth);
  try {
    return Document::parse(text);
  } catch (const Json::exception& error) {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);
    throw InputError("{} is not valid JSON: {}", label,
                     cause.substr(0, cause.find("; last read")).substr(0, 160));
  }
}

template Json parse_json(std::string_view, const std::string&, int);
template SortedJson parse_json(std::string_view, const std::string&, int);

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string format_sorted_json(const SortedJson& value) {
  return value.dump(-1, ' ', false, SortedJson::error_handler_t::replace);
}

std::string as_utf8(const std::string& text) { return parse_json(json_text(text), "a text"); }

}  // namespace lockstep
