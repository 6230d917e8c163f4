#include "experiments/data/readers/label_columns.hpp"

#include <cctype>
#include <cmath>
#include <set>

#include "experiments/data/readers/distinct_texts.hpp"
#include "experiments/data/readers/numeric_labels.hpp"
#include "experiments/data/unicode.hpp"

namespace lockstep {
namespace {

/// `text` is normalized. `--missing-labels` replaces the default markers other than a blank and NaN.
bool is_missing_label(const DataRequest& request, const std::string& text) {
  if (request.missing_labels.empty()) return is_missing_value(text);
  return text.empty() || lowercase(text) == "nan" ||
         std::ranges::contains(request.missing_labels, text, normalize_text);
}

bool has_letter_case(std::string_view text, bool is_first_upper, bool is_rest_upper) {
  const auto matches = [](unsigned char letter, bool is_upper) {
    return (is_upper ? std::isupper(letter) : std::islower(letter)) != 0;
  };
  return text.size() >= 2 && matches(text[0], is_first_upper) && matches(text[1], is_rest_upper);
}

/// NA and None are also class names (North America, no symptoms). R's "NA" and Python's "None" are taken as
/// markers unless a class has the same letter case; no common tool writes the other spellings.
bool could_be_class_name(const std::string& marker, const std::vector<std::string>& classes) {
  if (marker != "NA" && marker != "None") return lowercase(marker) == "na" || lowercase(marker) == "none";
  return std::ranges::any_of(
      classes, [&](const std::string& name) { return has_letter_case(name, true, marker == "NA"); });
}

/// Whether `name` is in brackets, or has a delimited part that is another class or a part of one.
bool is_label_list(const std::string& name, const std::vector<std::string>& classes,
                   std::set<std::string>& seen_parts) {
  if (name.starts_with('[') && name.ends_with(']')) return true;
  for (const char separator : {';', '|', ',', ' '}) {
    if (!name.contains(separator)) continue;
    const std::vector<std::string> parts = split(name, separator);
    if (parts.size() > 1 && std::ranges::all_of(parts, looks_numeric)) return true;
    for (const std::string& part : parts) {
      // Commas and spaces also occur in ordinary names, such as "Paris, France" and "Lyon, France".
      if (separator != ' ' && std::ranges::binary_search(classes, part)) return true;
      if ((separator == ';' || separator == '|') && !seen_parts.insert(part).second) return true;
    }
  }
  return false;
}

void validate_class_names(const std::string& source, const std::vector<std::string>& classes) {
  std::map<std::string, std::string_view> spellings;
  std::set<std::string> seen_parts;
  for (const std::string& name : classes) {
    if (is_formatted_number(name))
      throw InputError("{}: the label {} is a formatted number; write it in plain digits", source,
                       in_quotes(name));
    if (is_label_list(name, classes, seen_parts)) {
      throw InputError(
          "{}: the label {} is a list; for a multi-label task, give a column of 0 and 1 per class", source,
          in_quotes(name));
    }
    const auto [first, is_new] = spellings.emplace(fold_case(name), name);
    if (!is_new && name.size() > 1) {
      throw InputError("{}: the labels {} and {} differ only in letter case; spell them alike, or rename one",
                       source, in_quotes(first->second), in_quotes(name));
    }
  }
}

/// Collective: sets `data.class_names`, and returns each of `texts` as an index into it or as NaN.
Array<float> index_class_names(const DataRequest& request, const std::string& source,
                               const std::vector<std::string>& texts, Dataset& data) {
  std::vector<std::string> markers;
  std::vector<std::string>& classes = data.class_names;
  for (std::string& text : gather_distinct_texts(request.comm, texts))
    (is_missing_label(request, text) ? markers : classes).push_back(std::move(text));
  if (request.missing_labels.empty()) {
    const auto is_number = [](const std::string& name) { return looks_numeric(name); };
    const auto is_sentinel = [](const std::string& name) {
      return is_label_sentinel(to_real(name).value_or(0));
    };
    if (std::ranges::count_if(classes, is_number) == std::ranges::count_if(classes, is_sentinel))
      std::erase_if(classes, is_sentinel);
    for (const std::string& name : classes) {
      if (is_sentinel(name)) throw_ambiguous_label(source, name);
    }
    for (const std::string& marker : markers) {
      if (could_be_class_name(marker, classes)) throw_ambiguous_label(source, marker);
    }
  }
  validate_class_names(source, classes);
  Array<float> indices;
  for (const std::string& text : texts) {
    const auto match = std::ranges::lower_bound(classes, text);
    indices.push_back(match != classes.end() && *match == text ? static_cast<float>(match - classes.begin())
                                                               : NAN);
  }
  return indices;
}

/// Collective. A few words among numbers are more likely typing errors than classes, and fail to parse.
bool has_class_names(const DataRequest& request, const std::vector<std::string>& texts) {
  std::array<int64_t, 2> counts{0, 0};
  auto& [word_count, number_count] = counts;
  for (const std::string& text : texts) {
    if (is_missing_label(request, text) || is_label_sentinel(to_real(text).value_or(0))) continue;
    const bool exceeds_double = text.size() > 15 && text.find_first_not_of("0123456789") == std::string::npos;
    ++(looks_numeric(text) && !exceeds_double ? number_count : word_count);
  }
  request.comm.reduce(Reduction::sum, counts);
  return 2 * word_count > number_count;
}

}  // namespace

void read_label_columns(const DataRequest& request, TextTable& table, const std::vector<size_t>& columns,
                        const Array<int64_t>& node_ids, Dataset& data) {
  const Communicator& comm = request.comm;
  if (columns.size() == 1) {
    std::vector<std::string> texts;
    for (const std::string_view cell : table.texts(columns[0])) texts.push_back(normalize_text(cell));
    if (has_class_names(request, texts)) {
      data.labels = Table<float>::scattered(comm, data.graph.nodes, 1, node_ids,
                                            index_class_names(request, table.label(), texts, data), NAN);
      return;
    }
  }
  const DecimalFormat format = table.detect_decimal_format(columns);
  const Array<double> values = table.parse_rows<double>(
      [&](std::string_view /*line*/, const TextTable::Cells& cells, Array<double>& output) {
        for (const size_t column : columns) {
          const std::string text = normalize_text(cells[column]);
          const std::optional<bool> boolean = columns.size() > 1 ? parse_boolean(text) : std::nullopt;
          if (is_missing_label(request, text)) {
            output.push_back(NAN);
          } else {
            output.push_back(boolean ? static_cast<double>(*boolean) : format.parse(text, "label"));
          }
        }
      });
  set_numeric_labels(request, table.label(),
                     Table<double>::scattered(comm, data.graph.nodes, columns.size(), node_ids, values, NAN),
                     ClassNumbering::unspecified, data);
}

}  // namespace lockstep
