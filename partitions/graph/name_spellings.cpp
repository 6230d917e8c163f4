#include "partitions/graph/name_spellings.hpp"

#include <tsl/robin_map.h>
#include <utf8proc.h>

#include <cmath>
#include <cstdlib>
#include <memory>

#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

utf8proc_int32_t replace_width_variant(utf8proc_int32_t code_point, void* /*context*/) {
  const utf8proc_property_t& property = *utf8proc_get_property(code_point);
  if (property.category == UTF8PROC_CATEGORY_ZS) return ' ';
  if (property.decomp_type != UTF8PROC_DECOMP_TYPE_WIDE) return code_point;
  utf8proc_int32_t narrow = code_point;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
  return utf8proc_decompose_char(code_point, &narrow, 1, options, nullptr) == 1 ? narrow : code_point;
}

/// `name` in NFC, with plain spaces and letters in place of no-break and fullwidth ones, and without
/// invisible code points. Empty for invalid UTF-8.
std::optional<std::string> fold_unicode_variants(std::string_view name) {
  utf8proc_uint8_t* output = nullptr;
  const utf8proc_ssize_t length = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &output,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE),
      replace_width_variant, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(output, &std::free);
  if (length < 0) return std::nullopt;
  return std::string(trimmed({reinterpret_cast<const char*>(output), static_cast<size_t>(length)}));
}

}  // namespace

bool is_rounded_integer(std::string_view name) {
  const std::optional<double> value = to_real(name);
  if (!value || name.find_first_of(".eE") == std::string_view::npos) return false;
  if (std::abs(*value) >= 0x1p53) return true;
  const size_t exponent_offset = std::min(name.find("e+"), name.find("E+"));
  if (exponent_offset == std::string_view::npos) return false;
  const auto digit_count =
      std::ranges::count_if(name.substr(0, exponent_offset), [](char c) { return c >= '0' && c <= '9'; });
  // R writes exact round numbers with few digits and a lowercase exponent: 1e+05, 1.2e+07.
  constexpr int max_exact_digit_count = 4;
  const bool omits_digits = std::abs(*value) >= std::pow(10.0, static_cast<double>(digit_count));
  return omits_digits && (name[exponent_offset] == 'E' || digit_count > max_exact_digit_count);
}

std::optional<int64_t> parse_integer_name(std::string_view name) {
  if (const auto value = plain_integer(name)) return value;
  if (name.ends_with(".0") || name.ends_with(",0")) {
    const auto value = plain_integer(name.substr(0, name.size() - 2));
    if (value && std::abs(*value) < int64_t{1} << 53) return value;
  }
  const size_t mark_offset = name.find_first_of(".eE");
  if (mark_offset == std::string_view::npos || !plain_integer(name.substr(0, mark_offset)))
    return std::nullopt;
  const std::optional<double> value = to_real(name);
  if (!value || *value != std::floor(*value) || is_rounded_integer(name)) return std::nullopt;
  return static_cast<int64_t>(*value);
}

std::optional<std::string> get_name_alias(std::string_view name) {
  bool has_float_mark = false;
  for (const char c : name) {
    if (static_cast<unsigned char>(c) > 127) return fold_unicode_variants(name);
    has_float_mark |= c == '.' || c == '+';
  }
  if (!has_float_mark) return std::nullopt;
  return parse_integer_name(name).transform([](int64_t value) { return std::to_string(value); });
}

NodeNames index_node_names(const Communicator& comm, std::span<const std::string_view> mentions,
                           Array<int64_t>& ids) {
  ids.clear();
  ids.reserve(mentions.size());
  for (const std::string_view name : mentions) {
    const auto value = parse_integer_name(name);
    if (!value) break;
    ids.push_back(*value);
  }
  if (!comm.any(ids.size() < mentions.size())) return NodeNames::of_numbers(comm, ids);

  NodeNames names = NodeNames::of_texts(comm, mentions, ids);
  // Each distinct name that may have an alias is converted once.
  const auto may_have_alias = [](unsigned char c) { return c > 127 || c == '.' || c == '+'; };
  tsl::robin_map<int64_t, size_t> alias_index_by_id;
  Texts alias_storage;
  for (size_t index = 0; index < mentions.size(); ++index) {
    if (std::ranges::any_of(mentions[index], may_have_alias) &&
        alias_index_by_id.try_emplace(ids[index], alias_storage.size()).second)
      alias_storage.push_back(get_name_alias(mentions[index]).value_or(std::string(mentions[index])));
  }
  Array<std::string_view> aliases;
  for (size_t index = 0; index < alias_storage.size(); ++index)
    aliases.push_back(as_text(alias_storage[index]));
  const Array<int64_t> alias_ids = names.find(comm, aliases);
  const auto is_merged = [&](const std::pair<int64_t, size_t>& entry) {
    return alias_ids[entry.second] >= 0 && alias_ids[entry.second] != entry.first;
  };
  if (!comm.any(std::any_of(alias_index_by_id.begin(), alias_index_by_id.end(), is_merged))) return names;
  Array<std::string_view> merged(mentions.begin(), mentions.end());
  for (size_t index = 0; index < merged.size(); ++index) {
    const auto entry = alias_index_by_id.find(ids[index]);
    if (entry != alias_index_by_id.end() && is_merged(*entry)) merged[index] = aliases[entry->second];
  }
  return NodeNames::of_texts(comm, merged, ids);
}

}  // namespace lockstep
