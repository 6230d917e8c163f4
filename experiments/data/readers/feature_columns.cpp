#include "experiments/data/readers/feature_columns.hpp"

#include <cmath>

#include "experiments/data/feature_names.hpp"
#include "experiments/data/readers/distinct_texts.hpp"
#include "experiments/data/unicode.hpp"
#include "partitions/mpi/distinct.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

struct FeatureColumn {
  enum class Type { text, scalar, vector, skipped };
  size_t index;
  Type type = Type::scalar;
  size_t width = 1;
  std::vector<std::string> categories = {};  // sorted; for Type::text
};
using FeatureType = FeatureColumn::Type;

bool is_number_cell(std::string_view cell) { return looks_numeric(cell) && !is_missing_value(cell); }

/// The elements of a cell such as "1, 2", "1;2" or "[1. 2.]".
std::vector<std::string_view> split_vector_cell(std::string_view cell) {
  const bool has_decimal_commas = cell.contains(';') || cell.contains('|');
  const std::string_view separators = has_decimal_commas ? "[](){};| \t" : "[](){}, \t";
  std::vector<std::string_view> elements;
  for (size_t begin = cell.find_first_not_of(separators); begin != std::string_view::npos;) {
    const size_t end = std::min(cell.find_first_of(separators, begin), cell.size());
    elements.push_back(cell.substr(begin, end - begin));
    begin = cell.find_first_not_of(separators, end);
  }
  return elements;
}

bool is_vector_cell(std::string_view cell) {
  const std::vector<std::string_view> elements = split_vector_cell(cell);
  return cell.starts_with('[') || (elements.size() > 1 && std::ranges::all_of(elements, looks_numeric));
}

/// Whether the sample alone shows that `column` holds numbers or booleans.
bool has_scalar_sample(const TableLayout& layout, size_t column) {
  const auto is_boolean = [](std::string_view cell) { return parse_boolean(cell).has_value(); };
  const auto is_text = [](std::string_view cell) { return !is_missing_value(cell) && !parse_boolean(cell); };
  const auto has_number = [column](const std::vector<std::string>& row) {
    return column < row.size() && is_number_cell(row[column]);
  };
  return std::ranges::any_of(layout.sample, has_number) ||
         (layout.share_of(column, is_boolean) > 0 && layout.share_of(column, is_text) == 0);
}

/// Collective: makes `column` a one-hot encoding of `cells`, or skips it if they are identifiers.
void infer_categories(const TextTable& table, const Array<std::string_view>& cells, FeatureColumn& column) {
  constexpr int64_t max_category_count = 1024;
  const Communicator& comm = table.comm();
  std::vector<std::string> texts;
  for (const std::string_view cell : cells) {
    if (!cell.empty()) texts.push_back(normalize_text(cell));
  }
  const int64_t distinct_count =
      distinct_keys(comm, Array<std::string_view>(texts.begin(), texts.end())).ranges().total();
  const bool is_annotation =
      find_column({table.layout().header.at(column.index)},
                  {"comment", "comments", "description", "note", "notes", "remark", "remarks"})
          .has_value();
  if (is_annotation || 2 * distinct_count > comm.sum<int64_t>(std::ssize(texts))) {
    log_note(fmt::format("{}: the column {} holds names or notes, and is not a feature", table.label(),
                         table.describe_column(column.index)));
    column.type = FeatureType::skipped;
    return;
  }
  if (distinct_count > max_category_count) {
    throw InputError("{}: the text column {} has {} distinct values, and at most {} are one-hot encoded",
                     table.label(), table.describe_column(column.index), distinct_count, max_category_count);
  }
  column.type = FeatureType::text;
  column.categories = gather_distinct_texts(comm, std::move(texts));
  column.width = column.categories.size();
}

/// Collective: sets the type and width of `column` from all of its `cells`.
void infer_feature_type(const TextTable& table, const Array<std::string_view>& cells, FeatureColumn& column) {
  const Communicator& comm = table.comm();
  const auto count_cells = [&](const auto& predicate) {
    return comm.sum<int64_t>(std::ranges::count_if(cells, predicate));
  };
  const int64_t present_count = count_cells([](std::string_view cell) { return !is_missing_value(cell); });
  const auto is_majority = [&](const auto& predicate) { return 2 * count_cells(predicate) > present_count; };
  if (present_count == 0) {
    column.type = FeatureType::skipped;
  } else if (is_majority([](std::string_view cell) {
               return is_number_cell(cell) || parse_boolean(cell) || is_formatted_number(cell);
             })) {
    column.type = FeatureType::scalar;  // parsing rejects a formatted number, with its line
  } else if (is_majority(is_vector_cell)) {
    column.type = FeatureType::vector;
    for (const std::string_view cell : cells)
      column.width = std::max(column.width, split_vector_cell(cell).size());
    column.width = comm.max(column.width);
  } else if (!table.layout().header.empty()) {
    infer_categories(table, cells, column);
  }
}

std::vector<FeatureColumn> infer_feature_columns(TextTable& table, const std::vector<size_t>& indices) {
  std::vector<FeatureColumn> columns;
  std::vector<size_t> undecided;
  for (const size_t index : indices) {
    columns.push_back({index});
    if (!has_scalar_sample(table.layout(), index)) undecided.push_back(index);
  }
  const Array<std::string_view> cells =
      undecided.empty() ? Array<std::string_view>() : table.read_cells(undecided);
  for (size_t offset = 0; offset < undecided.size(); ++offset) {
    Array<std::string_view> column_cells;
    for (size_t i = offset; i < cells.size(); i += undecided.size()) column_cells.push_back(cells[i]);
    infer_feature_type(table, column_cells,
                       *std::ranges::find(columns, undecided[offset], &FeatureColumn::index));
  }
  std::erase_if(columns, [](const FeatureColumn& column) { return column.type == FeatureType::skipped; });
  std::ranges::stable_partition(columns,
                                [](const FeatureColumn& column) { return column.type == FeatureType::text; });
  return columns;
}

/// NaN for a missing value.
float parse_feature_value(std::string_view cell, const DecimalFormat& format) {
  if (cell.empty() || cell.back() < '0' || cell.back() > '9') {
    if (is_missing_value(cell)) return NAN;
    if (const std::optional<bool> boolean = parse_boolean(cell)) return *boolean ? 1 : 0;
  }
  const auto value = static_cast<float>(format.parse(cell, "value"));
  if (std::isinf(value)) throw BadLine("the value {} is too large", in_quotes(cell));
  return value;
}

void append_feature_values(const TextTable& table, const FeatureColumn& column, const DecimalFormat& format,
                           std::string_view cell, Array<float>& values) {
  if (column.type == FeatureType::scalar) {
    values.push_back(parse_feature_value(cell, format));
  } else if (column.type == FeatureType::text) {
    const std::string text = normalize_text(cell);
    for (const std::string& category : column.categories) values.push_back(category == text ? 1 : 0);
  } else if (is_missing_value(cell)) {
    values.insert(values.end(), column.width, NAN);
  } else {
    const std::vector<std::string_view> elements = split_vector_cell(cell);
    if (elements.size() != column.width) {
      throw BadLine("the vector {} in column {} has {} elements, and another row's has {}", in_quotes(cell),
                    table.describe_column(column.index), elements.size(), column.width);
    }
    for (const std::string_view element : elements) values.push_back(parse_feature_value(element, {}));
  }
}

std::vector<std::string> make_feature_names(const std::vector<std::string>& header,
                                            const std::vector<FeatureColumn>& columns) {
  std::vector<std::string> names;
  for (const FeatureColumn& column : columns) {
    if (column.index >= header.size()) return {};
    const std::string& heading = header[column.index];
    if (column.type == FeatureType::scalar) names.push_back(heading);
    for (const std::string& category : column.categories)
      names.push_back(fmt::format("{}{}{}", heading, category_separator, category));
    for (size_t i = 0; column.type == FeatureType::vector && i < column.width; ++i)
      names.push_back(fmt::format("{}[{}]", heading, i));
  }
  return names;
}

/// Collective: replaces each NaN by its column's mean. The sums are fixed-point, so that the means do not
/// depend on the rank count.
void impute_column_means(const TextTable& source, Table<float>& table) {
  const Communicator& comm = source.comm();
  const auto missing_count =
      comm.sum<int64_t>(std::ranges::count_if(table.values, [](float value) { return std::isnan(value); }));
  if (missing_count == 0) return;
  const auto for_each_present = [&](const auto& visit) {
    for (size_t i = 0; i < table.values.size(); ++i) {
      if (!std::isnan(table.values[i])) visit(i % table.width, table.values[i]);
    }
  };
  std::vector<double> scales(table.width, std::numeric_limits<float>::min());
  for_each_present(
      [&](size_t column, double value) { scales[column] = std::max(scales[column], std::abs(value)); });
  comm.reduce(Reduction::max, scales);
  for (double& scale : scales) scale = std::ldexp(1, 60 - std::ilogb(scale) - std::ilogb(table.rows.total()));
  std::vector<int64_t> sums(table.width, 0);
  std::vector<int64_t> counts(table.width, 0);
  for_each_present([&](size_t column, double value) {
    sums[column] += std::llround(value * scales[column]);
    ++counts[column];
  });
  comm.reduce(Reduction::sum, sums);
  comm.reduce(Reduction::sum, counts);
  for (size_t i = 0; i < table.values.size(); ++i) {
    const size_t column = i % table.width;
    if (!std::isnan(table.values[i])) continue;
    table.values[i] = static_cast<float>(static_cast<double>(sums[column]) / scales[column] /
                                         static_cast<double>(std::max<int64_t>(1, counts[column])));
  }
  log_note(fmt::format("{}: replaced {} missing feature values by their columns' means", source.label(),
                       missing_count));
}

}  // namespace

FeatureColumns read_feature_columns(TextTable& table, const std::vector<size_t>& indices) {
  const TableLayout& layout = table.layout();
  const std::vector<FeatureColumn> columns = infer_feature_columns(table, indices);
  if (columns.empty()) return {};
  size_t width = 0;
  std::vector<size_t> scalar_indices;
  for (const FeatureColumn& column : columns) {
    width += column.width;
    if (column.type == FeatureType::scalar) scalar_indices.push_back(column.index);
  }
  const DecimalFormat format = table.detect_decimal_format(scalar_indices);
  const size_t last_index = std::ranges::max(columns, {}, &FeatureColumn::index).index;
  Array<float> values = table.parse_rows<float>([&](std::string_view line, const TextTable::Cells& cells,
                                                    Array<float>& output) {
    // An empty cell keeps its delimiter; without that the row is truncated or its cells are shifted.
    if (cells[last_index].empty() &&
        (layout.delimiter == blanks || std::cmp_less(std::ranges::count(line, layout.delimiter), last_index)))
      throw BadLine("the row ends before column {}", table.describe_column(last_index));
    if (output.capacity() < output.size() + width)
      require_memory(2.0 * sizeof(float) * static_cast<double>(output.size() + width), table.label());
    for (const FeatureColumn& column : columns)
      append_feature_values(table, column, format, cells[column.index], output);
  });
  FeatureColumns features{Table<float>::of_parts(table.comm(), width, std::move(values)),
                          encode_feature_names(make_feature_names(layout.header, columns))};
  impute_column_means(table, features.values);
  return features;
}

}  // namespace lockstep
