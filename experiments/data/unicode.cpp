#include "experiments/data/unicode.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "partitions/graph/name_spellings.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

bool is_ascii_text(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 128; });
}

}  // namespace

std::string normalize_text(std::string_view text) {
  std::string normalized(trimmed(text));
  if (!is_ascii_text(text)) normalized = get_name_alias(text).value_or(normalized);
  std::ranges::replace_if(normalized, is_blank, ' ');
  const auto repeats = std::ranges::unique(normalized, [](char a, char b) { return a == ' ' && b == ' '; });
  normalized.erase(repeats.begin(), repeats.end());
  return normalized;
}

std::string fold_case(std::string_view text) {
  std::string normalized = lowercase(normalize_text(text));
  if (is_ascii_text(normalized)) return normalized;
  utf8proc_uint8_t* output = nullptr;
  const utf8proc_ssize_t length = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(normalized.data()), std::ssize(normalized), &output,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(output, &std::free);
  return length < 0 ? normalized : std::string(reinterpret_cast<const char*>(output), length);
}

}  // namespace lockstep
