#include "partitions/support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

namespace lockstep {
namespace {

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

struct Candidate {
  size_t distance;
  std::string name;
};

/// Nearest first, and of equally near names the shortest.
std::vector<Candidate> by_distance(std::string_view name, const std::vector<std::string>& known) {
  const std::string typed = lowercase(name);
  std::vector<Candidate> candidates;
  candidates.reserve(known.size());
  for (const std::string& other : known) {
    const bool begun = typed.size() >= 3 && other.starts_with(typed);
    const bool swapped = std::ranges::is_permutation(typed, other);
    const size_t slips = swapped ? 1 : edit_distance(typed, lowercase(other));
    candidates.push_back({begun ? 0 : slips, other});
  }
  std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) {
    return std::pair(candidate.distance, candidate.name.size());
  });
  return candidates;
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    items.emplace_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

std::pair<std::string_view, std::string_view> split_range(std::string_view text) {
  const size_t dots = text.find("..");
  return {text.substr(0, dots), dots == std::string_view::npos ? text : text.substr(dots + 2)};
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) text.append(i == 0 ? "" : separator).append(items[i]);
  return text;
}

std::string in_quotes(std::string_view text) {
  constexpr size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

std::optional<std::int64_t> to_integer(std::string_view text) { return to_number<std::int64_t>(text); }
std::optional<double> to_real(std::string_view text) { return to_number<double>(text); }

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return std::nullopt;
  const auto [distance, nearest] = by_distance(name, known).front();
  if (distance > std::max<size_t>(1, name.size() / 3)) return std::nullopt;
  return nearest;
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none";
  if (const auto nearest = nearest_name(name, known)) return fmt::format("did you mean '{}'?", *nearest);
  constexpr size_t most_listed = 22;
  if (known.size() <= most_listed) return "choose from " + joined(known);
  const auto near = by_distance(name, known);
  return fmt::format("the nearest are '{}', '{}' and '{}'", near[0].name, near[1].name, near[2].name);
}

}  // namespace lockstep
