#pragma once

#include <string>
#include <string_view>

namespace lockstep {

/// Returns `text` in Unicode NFC, without default-ignorable code points and outer whitespace, and with each
/// inner run of whitespace (no-break spaces included) as one space. Invalid UTF-8 keeps its bytes.
std::string normalize_text(std::string_view text);

/// Returns `normalize_text(text)` with Unicode case folding applied.
std::string fold_case(std::string_view text);

}  // namespace lockstep
