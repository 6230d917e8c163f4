#include "experiments/tasks/feature_coding.hpp"

#include <cmath>

#include "experiments/data/feature_names.hpp"
#include "experiments/tasks/edge_inputs.hpp"
#include "experiments/tasks/rewired_input.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_categories = 1 << 20;
constexpr int64_t most_degree_categories = 256;

struct Category {
  int64_t lowest;
  int64_t count;
};

/// One kind's part of the settings, such as "node-categories" = "0:7,1:3" and "node-numbers" = "18".
struct Coding {
  std::vector<Category> categories;
  size_t numbers = 0;
  size_t one_hot_width = 0;

  Coding(const Settings& settings, const std::string& kind)
      : numbers(settings.integer(kind + "-numbers", 0)) {
    for (const std::string& column : split(settings.text(kind + "-categories"), ',')) {
      const size_t colon = column.find(':');
      const Settings range{{"lowest", column.substr(0, colon)}, {"categories", column.substr(colon + 1)}};
      categories.push_back({range.integer("lowest", -Settings::unbounded / 2, Settings::unbounded / 2),
                            range.integer("categories", 1, most_categories)});
      one_hot_width += categories.back().count;
    }
  }
  size_t width() const { return one_hot_width + numbers; }
};

void fit(const Dataset& data, const RawFeatures& raw, const std::string& kind, Settings& settings) {
  const Communicator& comm = data.graph.comm;
  std::vector<std::string> columns;
  for (size_t column = 0; column < raw.categories.width; ++column) {
    int64_t lowest = Settings::unbounded;
    int64_t highest = -Settings::unbounded;
    for (size_t i = column; i < raw.categories.values.size(); i += raw.categories.width) {
      lowest = std::min(lowest, raw.categories.values[i]);
      highest = std::max(highest, raw.categories.values[i]);
    }
    highest = comm.max(highest);
    lowest = comm.min(lowest);
    if (highest < lowest) lowest = highest = 0;
    if (static_cast<double>(highest) - static_cast<double>(lowest) >= most_categories) {
      throw InputError("{}: {} labels range from {} to {}; at most {} categories are supported", data.label,
                       kind, lowest, highest, most_categories);
    }
    columns.push_back(fmt::format("{}:{}", lowest, highest - lowest + 1));
  }
  settings.set(kind + "-categories", joined(columns, ","));
  settings.set(kind + "-numbers", std::to_string(raw.numbers.width));
}

/// Few of the values are not 0.
bool is_sparse(const Communicator& comm, const RawFeatures& raw, size_t width) {
  constexpr size_t least_width = 24;
  if (width < least_width) return false;
  const auto entries = raw.categories.values.size() +
                       std::ranges::count_if(raw.numbers.values, [](float value) { return value != 0; });
  const int64_t rows = std::max(raw.categories.rows.total(), raw.numbers.rows.total());
  return 6 * comm.sum(entries) < static_cast<size_t>(rows) * width;
}

class Coder {
 public:
  Coder(const Dataset& data, const Settings& settings, std::string kind)
      : comm_(data.graph.comm), label_(data.label), kind_(std::move(kind)), coding_(settings, kind_) {}

  const Coding& coding() const { return coding_; }

  Features code(const RawFeatures& raw, std::span<const int64_t> rows, bool may_be_sparse,
                bool normalise) const {
    Features features{.shape = {coding_.width(), false}};
    if (coding_.width() == 0) return features;
    if (raw.categories.width != coding_.categories.size() || raw.numbers.width != coding_.numbers) {
      throw InputError("{} has {} numeric and {} categorical {} features, but the weights are for {} and {}",
                       label_, raw.numbers.width, raw.categories.width, kind_, coding_.numbers,
                       coding_.categories.size());
    }
    features.shape.sparse = may_be_sparse && is_sparse(comm_, raw, coding_.width());
    comm_.together([&] {
      if (features.shape.sparse) return;
      require_memory(4.0 * static_cast<double>(rows.size() * coding_.width()), "the features");
      features.values.reserve(rows.size() * coding_.width());
    });
    // A piece at a time, so that the rows in transit take little memory.
    const size_t piece = 1 + (size_t{1} << 21) / (1 + raw.numbers.width + raw.categories.width);
    for (size_t begin = 0, most = comm_.max(rows.size()); begin < most; begin += piece) {
      const auto part = rows.subspan(std::min(begin, rows.size()),
                                     std::min(piece, rows.size() - std::min(begin, rows.size())));
      const Array<int64_t> categories =
          raw.categories.empty() ? Array<int64_t>() : raw.categories.fetch(comm_, part);
      Array<float> numbers = raw.numbers.empty() ? Array<float>() : raw.numbers.fetch(comm_, part);
      comm_.together([&] {
        for (size_t row = 0; row < part.size(); ++row) {
          const std::span own(numbers.data() + row * coding_.numbers, coding_.numbers);
          if (normalise) scale_to_sum_one(own);
          add_row(features, categories.data() + row * raw.categories.width, own);
        }
      });
    }
    return features;
  }

 private:
  static void scale_to_sum_one(std::span<float> row) {
    const double sum = std::accumulate(row.begin(), row.end(), 0.0,
                                       [](double total, float value) { return total + std::abs(value); });
    if (sum > 0)
      std::ranges::transform(row, row.begin(),
                             [sum](float value) { return static_cast<float>(value / sum); });
  }

  void add_row(Features& features, const int64_t* categories, std::span<const float> numbers) const {
    const size_t start = features.values.size();
    const auto add_entry = [&](size_t column, float value) {
      features.columns.items.push_back(static_cast<uint32_t>(column));
      features.values.push_back(value);
    };
    if (!features.shape.sparse) features.values.resize(start + coding_.one_hot_width, 0);
    size_t first = 0;
    for (const Category& category : coding_.categories) {
      const int64_t value = *categories++;
      if (value < category.lowest || value >= category.lowest + category.count) {
        throw InputError("{}: the {} category {} is out of the range {}..{} that the weights know", label_,
                         kind_, value, category.lowest, category.lowest + category.count - 1);
      }
      const size_t column = std::exchange(first, first + category.count) + (value - category.lowest);
      if (features.shape.sparse) {
        add_entry(column, 1);
      } else {
        features.values[start + column] = 1;
      }
    }
    if (!features.shape.sparse) return append(features.values, numbers);
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] != 0) add_entry(first + i, numbers[i]);
    }
    features.columns.close_list();
  }

  Communicator comm_;
  std::string label_;
  std::string kind_;
  Coding coding_;
};

RawFeatures degree_categories(const Share& share, int64_t count, Array<int64_t>& rows) {
  Array<int64_t> degrees;
  for (size_t node = 0; node < share.owned; ++node)
    degrees.push_back(std::min(static_cast<int64_t>(share.ports.degree(node)), count - 1));
  RawFeatures raw{.categories = Table<int64_t>::of_parts(share.comm, 1, std::move(degrees))};
  std::iota(rows.begin(), rows.end(), raw.categories.rows.begin());
  return raw;
}

/// A last type, for the edges that a rewiring added; their other features are 0. If there were no types, the
/// other edges get one too.
void add_edge_type(CodedFeatures& coded, const Share& share) {
  const size_t types = coded.shape.edge_types;
  const size_t width = coded.shape.edge_features;
  const size_t added_type = std::max<size_t>(types, 1);
  const size_t wider = added_type + 1 + (width - types);
  Array<float> values(share.ports.neighbours.size() * wider, 0);
  for (size_t port = 0; port < share.ports.neighbours.size(); ++port) {
    float* const row = &values[port * wider];
    if (marks_added_edge(share.ports.weights[port])) {
      row[added_type] = 1;
      continue;
    }
    const float* const given = coded.of_ports.values.data() + port * width;
    row[0] = 1;
    std::copy(given, given + types, row);
    std::copy(given + types, given + width, row + added_type + 1);
  }
  coded.of_ports = {{wider}, std::move(values), {}};
  coded.shape.edge_features = wider;
  coded.shape.edge_types = added_type + 1;
}

/// Puts the columns of `raw` into the order of the names saved under `key`, if both sides have names.
void match_feature_columns(const Dataset& data, const Settings& settings, const std::string& key,
                           const Coding& coding, RawFeatures& raw) {
  const std::vector<std::string> actual = split(data.defaults.text_or(key, ""), ',');
  const std::vector<std::string> expected = split(settings.text_or(key, ""), ',');
  if (coding.numbers > 0 && expected.size() == coding.numbers && !actual.empty() &&
      actual.size() == raw.numbers.width)
    select_features_by_name(data.label, actual, expected, raw.numbers);
}

}  // namespace

void fit_feature_coding(const Dataset& data, Settings& settings) {
  if (settings.has("node-numbers")) return;  // given with the weights
  settings.set("training-degree", std::to_string(data.graph.facts.max_degree));
  const RawFeatures& raw = data.node_features;
  settings.fill_from({{"inputs", raw.empty() ? "degree" : "features"}});
  const std::string& inputs = settings.choice("inputs", {"features", "categories", "degree", "constant"});
  const bool only_categories = inputs == "categories";
  if (only_categories && raw.categories.empty())
    throw InputError("{} has no categories on its nodes for --inputs categories", data.label);
  const RawFeatures none;
  fit(data, inputs == "features" || only_categories ? raw : none, "node", settings);
  fit(data, model_of(settings).reads_edges && !only_categories ? data.edge_features : none, "edge", settings);
  if (only_categories) settings.set("node-numbers", "0");
  if (inputs == "degree")
    settings.set("node-categories",
                 fmt::format("0:{}", std::min(most_degree_categories, data.graph.facts.max_degree + 1)));
  const Communicator& comm = data.graph.comm;
  const bool bag_of_words =
      raw.categories.empty() && is_sparse(comm, raw, raw.numbers.width) &&
      !comm.any(std::ranges::any_of(raw.numbers.values, [](float value) { return value < 0; }));
  settings.fill_from({{"normalise", bag_of_words ? "true" : "false"}});
}

size_t coded_node_width(const Settings& settings) { return Coding(settings, "node").width(); }

std::vector<std::string> coded_node_names(const Settings& settings) {
  const Coding coding(settings, "node");
  std::vector<std::string> names;
  for (size_t i = 0; i < coding.categories.size(); ++i) {
    std::string name = settings.text("inputs") == "degree" ? "degree" : "category";
    if (coding.categories.size() > 1) name += fmt::format(" {}", i);
    for (int64_t value = 0; value < coding.categories[i].count; ++value)
      names.push_back(fmt::format("{} is {}", name, coding.categories[i].lowest + value));
  }
  if (settings.text("inputs") == "degree" && !names.empty()) names.back() += " or more";
  for (size_t i = 0; i < coding.numbers; ++i) names.push_back(fmt::format("feature {}", i));
  return names;
}

CodedFeatures code_features(Dataset& data, const Share& share, const Settings& settings) {
  const Coder nodes(data, settings, "node");
  match_feature_columns(data, settings, "feature-names", nodes.coding(), data.node_features);
  Array<int64_t> rows(share.owned_ids().begin(), share.owned_ids().end());
  if (settings.text("inputs") == "degree") {
    data.node_features = degree_categories(share, static_cast<int64_t>(nodes.coding().width()), rows);
  }
  if (settings.text("inputs") == "categories") data.node_features.numbers = {};
  CodedFeatures coded{
      .of_nodes = nodes.code(std::exchange(data.node_features, {}), rows, true, settings.flag("normalise"))};

  const Coder edges(data, settings, "edge");
  match_feature_columns(data, settings, "edge-feature-names", edges.coding(), data.edge_features);
  rows.clear();
  if (!data.edge_features.empty() && edges.coding().width() > 0) {
    for (const double record : share.ports.weights)
      rows.push_back(marks_added_edge(record) ? 0 : static_cast<int64_t>(record));
  }
  coded.of_ports = edges.code(data.edge_features, rows, false, false);
  if (settings.flag("edge-weights")) append_edge_weights(data, share, settings, coded.of_ports);
  data.edge_features = {};
  const auto& categories = edges.coding().categories;
  size_t type_count = categories.empty() ? 0 : static_cast<size_t>(categories.front().count);
  if (categories.empty() && edges.coding().numbers > 0)
    type_count = count_leading_categories(split(settings.text_or("edge-feature-names", ""), ','));
  coded.shape = {coded.of_nodes.shape, coded.of_ports.shape.width, type_count, share.facts.directed,
                 share.facts.max_degree};
  if (is_rewired(settings) && model_of(settings).reads_edges) add_edge_type(coded, share);
  return coded;
}

}  // namespace lockstep
