#include <filesystem>

#include "experiments/cli/phases.hpp"
#include "experiments/data/readers/pair_categories.hpp"
#include "experiments/data/whole_graphs.hpp"
#include "models/isomorphism/ports.hpp"
#include "partitions/graph/id_index.hpp"

namespace lockstep {
namespace {

/// Each graph's class. Classes are numbered in the order of their first graphs.
std::vector<int64_t> classes_of(const Colours& colours) {
  IntegerMap<int64_t> numbers;
  std::vector<int64_t> classes;
  for (const Colour colour : colours)
    classes.push_back(numbers.try_emplace(static_cast<int64_t>(colour), std::ssize(numbers)).first->second);
  return classes;
}

Json class_fields(const std::vector<int64_t>& classes) {
  IntegerMap<int64_t> sizes;
  int64_t confused = 0;
  for (const int64_t number : classes) confused += sizes[number]++;
  return {{"graphs", classes.size()}, {"classes", sizes.size()}, {"confused_pairs", confused}};
}

Json pair_fields(const std::vector<int64_t>& classes, const std::vector<PairCategory>& categories) {
  const auto count = [&](Json& fields, int64_t first, int64_t end) {
    int64_t separated = 0;
    for (int64_t pair = first; pair < end; ++pair)
      separated += classes[2 * pair] != classes[2 * pair + 1] ? 1 : 0;
    fields["pairs"] = fields.value("pairs", int64_t{0}) + end - first;
    fields["separated"] = fields.value("separated", int64_t{0}) + separated;
  };
  Json fields = Json::object();
  count(fields, 0, std::ssize(classes) / 2);
  for (const PairCategory& category : categories) {
    Json& own = fields["categories"][category.name];
    if (own.is_null()) own = Json::object();
    count(own, category.first, category.end);
  }
  return fields;
}

void write_classes(const Communicator& comm, const std::vector<int64_t>& classes, const std::string& path) {
  const char delimiter = get_table_delimiter(path);
  std::string rows = fmt::format("graph{}class\n", delimiter);
  for (size_t graph = 0; graph < classes.size(); ++graph)
    rows += fmt::format("{}{}{}\n", graph, delimiter, classes[graph]);
  write_file(comm, path, rows);
}

Json distinguish(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  Settings& settings = invocation.settings;
  settings.fill_from({{"test", "wl1"}, {"inputs", "features"}, {"ports", "none"}, {"max-steps", "1e12"}});
  const std::string& source = settings.text("graphs");
  constexpr int64_t most_layers = 1'000'000;
  const Colouring test =
      prepare_test(settings.text("test"),
                   settings.has("layers") ? Depth(settings.integer("layers", 0, most_layers)) : Depth());
  const bool with_features = settings.choice("inputs", {"features", "constant"}) == "features";
  const std::string& ports = settings.choice("ports", {"none", "ids", "random"});
  const double most_steps = settings.real("max-steps", 0, 1e18);

  Phases phases(invocation);
  DealtGraphs graphs = deal_graphs(invocation.load("graphs", !with_features), with_features);
  for (size_t place = 0; place < graphs.own.size() && ports != "none"; ++place) {
    const uint64_t key = hash_of(random_key(invocation.seed(), "ports"), graphs.index_of(place));
    number_ports(graphs.own[place], ports == "random" ? std::optional(key) : std::nullopt);
  }
  const bool can_pair = graphs.total % 2 == 0;
  if (!can_pair && (settings.flag("pairs") || settings.has("categories")))
    throw InputError("{} has {} graphs, which do not form pairs", source, graphs.total);
  const std::vector<PairCategory> categories =
      settings.has("categories") ? read_pair_categories(comm, {settings.text("categories")}, graphs.total / 2)
                                 : find_pair_categories(comm, source, can_pair ? graphs.total / 2 : 0);
  phases.end("load");

  const CollectionColours colours =
      colour_collection(graphs, test, most_steps, fmt::format("{} on {}", settings.text("test"), source));
  const std::vector<int64_t> classes = classes_of(colours.of_graphs);
  Json result{{"test", settings.text("test")}};
  result.update(class_fields(classes));
  if (test.colours_nodes) {
    result["node_classes"] =
        distinct_keys(comm, Array<int64_t>(colours.of_nodes.begin(), colours.of_nodes.end()))
            .ranges()
            .total();
  }
  if (settings.flag("pairs") || !categories.empty()) result.update(pair_fields(classes, categories));
  if (settings.has("output")) write_classes(comm, classes, settings.text("output"));
  phases.end("run");
  result["estimated_steps"] = colours.estimated_steps;
  result.update(phases.fields());
  return result;
}

/// Without --categories, a categories.csv beside the graphs is read too.
std::vector<std::string> list_collection_paths(const std::string& source, const Settings& settings) {
  std::vector paths{source};
  std::error_code error;
  if (!settings.has("categories") && std::filesystem::is_regular_file(source, error)) {
    if (const auto table = find_sibling({source}, "categories.csv")) paths.push_back(table->path);
  }
  return paths;
}

Options distinguish_options() {
  Options options{
      {"test", "TEST", "such as wl2-folklore or drop:k=2; see `list tests` (wl1)"},
      {"layers", "L", "rounds of refinement (until stable)"},
      {"inputs", "features|constant", "whether features and weights colour nodes and edges (features)"},
      {"ports", "none|ids|random", "number each node's ports, by the neighbours' ids or by --seed"},
      {"pairs", "", "count the pairs of graphs 2k and 2k + 1 that are separated"},
      {"categories", "FILE", "count them by category too (categories.csv beside the graphs)"},
      make_output_file_option("output", ".csv .tsv .txt", "write each graph's class, as .csv or .tsv"),
      {"max-steps", "N", "refuse a job whose estimate is larger (1e12)"}};
  append(options, data_set_options());
  return with_reading_options(options);
}

const Register<Command> distinguish_command(
    {"distinguish", "Find which graphs of a collection an isomorphism test tells apart",
     "lockstep distinguish rook-shrikhande --test drop:k=2",
     make_input_option({"graphs", "FILE", "a collection of graphs, or a generated task"},
                       list_collection_paths),
     distinguish_options(), distinguish});

}  // namespace
}  // namespace lockstep
