#include "experiments/data/feature_names.hpp"

#include <map>
#include <set>

#include "experiments/data/unicode.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/text.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {
namespace {

/// The heading of a one-hot feature's column, or "" for another feature.
std::string get_category_heading(const std::string& name) {
  const size_t offset = name.find(category_separator);
  return offset == std::string::npos ? "" : fold_case(name.substr(0, offset));
}

std::set<std::string> get_category_headings(const std::vector<std::string>& names) {
  std::set<std::string> headings;
  for (const std::string& name : names) headings.insert(get_category_heading(name));
  headings.erase("");
  return headings;
}

/// For each of `expected`, its index in `actual`, or nothing for a category that no row has.
std::vector<std::optional<size_t>> match_feature_names(const std::string& source,
                                                       const std::vector<std::string>& actual,
                                                       const std::vector<std::string>& expected) {
  std::multimap<std::string, size_t> exact_indices;
  std::multimap<std::string, size_t> folded_indices;
  for (size_t index = 0; index < actual.size(); ++index) {
    exact_indices.emplace(actual[index], index);
    folded_indices.emplace(fold_case(actual[index]), index);
  }
  const std::set<std::string> text_headings = get_category_headings(actual);
  std::vector<std::optional<size_t>> indices;
  std::set<size_t> used_indices;
  for (const std::string& name : expected) {
    const auto [first, last] = exact_indices.contains(name) ? exact_indices.equal_range(name)
                                                            : folded_indices.equal_range(fold_case(name));
    if (first == last && !text_headings.contains(get_category_heading(name))) {
      throw InputError("{} has no feature {}, which the model was trained with; its features are {}", source,
                       in_quotes(name), in_quotes(joined(actual)));
    }
    if (first != last && (std::next(first) != last || !used_indices.insert(first->second).second))
      throw InputError(
          "{}: the feature name {} is not unique, so the columns must be in the training's order", source,
          in_quotes(name));
    indices.push_back(first == last ? std::nullopt : std::optional(first->second));
  }
  const std::set<std::string> trained_headings = get_category_headings(expected);
  std::vector<std::string> unused_names;
  for (size_t index = 0; index < actual.size(); ++index) {
    if (used_indices.contains(index)) continue;
    if (trained_headings.contains(get_category_heading(actual[index])))
      throw InputError("{} has the category {}, which the model was not trained with", source,
                       in_quotes(actual[index]));
    unused_names.push_back(actual[index]);
  }
  if (!unused_names.empty())
    log_note(fmt::format("{}: the model was trained without {}", source, in_quotes(joined(unused_names))));
  return indices;
}

}  // namespace

std::string encode_feature_names(std::vector<std::string> names) {
  for (std::string& name : names) std::ranges::replace(name, ',', ' ');
  return as_utf8(joined(names, ","));
}

size_t count_leading_categories(const std::vector<std::string>& names) {
  const std::string heading = names.empty() ? "" : get_category_heading(names.front());
  const auto is_other_column = [&](const std::string& name) { return get_category_heading(name) != heading; };
  return heading.empty() ? 0 : std::ranges::find_if(names, is_other_column) - names.begin();
}

void select_features_by_name(const std::string& source, const std::vector<std::string>& actual,
                             const std::vector<std::string>& expected, Table<float>& features) {
  // A lone column "value", as in a file for --inputs, does not name a feature.
  if (actual == expected || (expected.size() == 1 && actual == std::vector<std::string>{"value"})) return;
  const std::vector<std::optional<size_t>> indices = match_feature_names(source, actual, expected);
  Table<float> selected{features.rows, expected.size(), {}};
  selected.values.reserve(features.rows.count() * expected.size());
  for (int64_t row = features.rows.begin(); row < features.rows.end(); ++row) {
    for (const std::optional<size_t> index : indices)
      selected.values.push_back(index ? features.row(row)[*index] : 0);
  }
  features = std::move(selected);
}

}  // namespace lockstep
