#pragma once
// The only callers of nlohmann-json's parser and serializer, each of which takes seconds to compile.

#include <nlohmann/json.hpp>

#include "partitions/support/nesting_limit.hpp"

namespace lockstep {

/// Keeps the insertion order of keys. Looking one up takes linear time.
using Json = nlohmann::ordered_json;
/// Sorts its keys. For input files, in which an object may have any number of them.
using SortedJson = nlohmann::json;

/// `Document` is Json or SortedJson. Throws an InputError that begins with `label` if `text` is not valid
/// JSON or nests deeper than `max_depth`.
template <class Document = Json>
Document parse_json(std::string_view text, const std::string& label, int max_depth = default_nesting_limit);

/// One line, unless `indent` is at least 0. Bytes that are not UTF-8 become replacement characters.
std::string json_text(const Json& value, int indent = -1);
std::string format_sorted_json(const SortedJson& value);

}  // namespace lockstep
