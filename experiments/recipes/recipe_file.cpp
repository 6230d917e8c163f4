#include "experiments/recipes/recipe_file.hpp"

#include <cmath>

#include "experiments/data/feature_names.hpp"
#include "experiments/tasks/feature_coding.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/support/json.hpp"

namespace lockstep {
namespace {

constexpr const char* format_name = "lockstep recipe";
constexpr int recipe_version = 1;
constexpr size_t largest_file = size_t{64} << 20;
const std::vector<std::string> coding_keys{"inputs", "normalise", "node-categories", "node-numbers"};

std::string column_name(const Recipe& recipe, size_t tree, uint32_t column) {
  if (tree == 0) return fmt::format("feature {}", column);
  if (tree == recipe.output_tree())
    return fmt::format("layer {} state {}", group_of(column), state_of(column));
  return fmt::format("{} state {}", recipe.is_count(tree, column) ? "neighbours in" : "own",
                     state_of(column));
}

Json tree_json(const Recipe& recipe, size_t tree, uint32_t place) {
  const DecisionTree::Node& node = recipe.trees[tree].nodes[place];
  if (node.is_leaf()) return {{"answer", node.answer}};
  Json decision{{"if", column_name(recipe, tree, node.quantity.column)}};
  if (node.quantity.compares()) decision["minus"] = column_name(recipe, tree, node.quantity.minus);
  decision["above"] = node.above;
  decision["then"] = tree_json(recipe, tree, node.yes);
  decision["else"] = tree_json(recipe, tree, node.no);
  return decision;
}

const SortedJson& member(const SortedJson& object, std::string_view key,
                         bool (SortedJson::*has_kind)() const noexcept, const char* kind) {
  if (!object.contains(key)) throw InputError("\"{}\" is missing", key);
  if (!(object[key].*has_kind)()) throw InputError("\"{}\" must be {}", key, kind);
  return object[key];
}

std::string text_in(const SortedJson& object, const std::string& key) {
  return member(object, key, &SortedJson::is_string, "a text");
}

uint32_t integer_in(const SortedJson& object, const std::string& key, size_t least, size_t most) {
  const double value = member(object, key, &SortedJson::is_number, "a number");
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most))
    throw InputError("\"{}\" must be a whole number from {} to {}, not {}", key, least, most, value);
  return static_cast<uint32_t>(value);
}

std::vector<std::string> names_in(const SortedJson& object, const std::string& key) {
  const SortedJson& names = member(object, key, &SortedJson::is_array, "a list");
  if (!std::ranges::all_of(names, &SortedJson::is_string))
    throw InputError("\"{}\" must be a list of texts", key);
  return names;
}

/// A misspelt "minus" must not silently change a decision.
void require_only(const SortedJson& object, const std::vector<std::string>& keys) {
  if (!object.is_object()) throw InputError("a tree must be an object, not {}", object.type_name());
  for (const auto& item : object.items()) {
    if (!std::ranges::contains(keys, item.key()))
      throw InputError("unknown key {}; {}", in_quotes(item.key()), suggest(item.key(), keys));
  }
}

class TreeReader {
 public:
  TreeReader(const Recipe& recipe, size_t tree)
      : answers_(tree == recipe.output_tree() ? recipe.classes : recipe.states) {
    for (const uint32_t column : recipe.columns(tree)) columns_[column_name(recipe, tree, column)] = column;
  }

  DecisionTree read(const SortedJson& root) && {
    tree_.nodes.clear();
    add(root);
    return std::move(tree_);
  }

 private:
  uint32_t add(const SortedJson& object) {
    const auto place = static_cast<uint32_t>(tree_.nodes.size());
    if (place + 1 >= 2 * most_tree_leaves) throw InputError("it has more than {} leaves", most_tree_leaves);
    tree_.nodes.emplace_back();
    if (object.contains("answer")) {
      require_only(object, {"answer"});
      tree_.nodes[place].answer = integer_in(object, "answer", 0, answers_ - 1);
      return place;
    }
    require_only(object, {"if", "minus", "above", "then", "else"});
    const DecisionTree::Node decision{
        .quantity = {column_in(object, "if"),
                     object.contains("minus") ? column_in(object, "minus") : Quantity::nothing},
        .above = member(object, "above", &SortedJson::is_number, "a number"),
        .yes = add(member(object, "then", &SortedJson::is_object, "a tree")),
        .no = add(member(object, "else", &SortedJson::is_object, "a tree"))};
    tree_.nodes[place] = decision;
    return place;
  }

  uint32_t column_in(const SortedJson& object, const std::string& key) const {
    const std::string name = text_in(object, key);
    if (const auto found = columns_.find(name); found != columns_.end()) return found->second;
    if (columns_.empty()) throw InputError("it tests {}, but the recipe has no features", in_quotes(name));
    throw InputError("it cannot test {}; it has the like of '{}' and '{}'", in_quotes(name),
                     columns_.begin()->first, columns_.rbegin()->first);
  }

  size_t answers_;
  std::map<std::string, uint32_t> columns_;
  DecisionTree tree_;
};

void read_trees(const SortedJson& file, Recipe& recipe) {
  const SortedJson& layers = member(file, "layers", &SortedJson::is_array, "a list");
  if (layers.size() > most_recipe_layers) throw InputError("it has more than {} layers", most_recipe_layers);
  std::vector<std::pair<std::string, const SortedJson*>> roots{
      {"the input tree", &member(file, "input", &SortedJson::is_object, "a tree")}};
  for (const SortedJson& layer : layers) roots.emplace_back(fmt::format("layer {}", roots.size()), &layer);
  roots.emplace_back("the output tree", &member(file, "output", &SortedJson::is_object, "a tree"));
  recipe.trees.resize(roots.size());
  for (size_t tree = 0; tree < roots.size(); ++tree) {
    try {
      recipe.trees[tree] = TreeReader(recipe, tree).read(*roots[tree].second);
    } catch (const InputError& error) {
      throw InputError("{}: {}", roots[tree].first, error.what());
    }
  }
}

NamedRecipe recipe_in(const SortedJson& file) {
  if (!file.contains("format") || file["format"] != format_name)
    throw InputError("it is not a recipe; `explain --save` writes one");
  if (const uint32_t found = integer_in(file, "version", 0, UINT32_MAX); found != recipe_version)
    throw InputError("it has format version {}, and this lockstep reads version {}", found, recipe_version);
  Settings coding;
  for (const std::string& key : coding_keys)
    coding.set(key, text_in(member(file, "coding", &SortedJson::is_object, "an object"), key));
  NamedRecipe named{{}, node_coding_in(coding), names_in(file, "features"), names_in(file, "classes")};
  if (const size_t width = coded_node_width(coding); named.feature_names.size() != width)
    throw InputError("it names {} features, and its coding gives {}", named.feature_names.size(), width);
  const bool has_default_names = named.feature_names == coded_node_names(coding);
  if (file["coding"].contains("feature-names")) {
    named.coding.set("feature-names", text_in(file["coding"], "feature-names"));
  } else if (!has_default_names) {
    named.coding.set("feature-names", encode_feature_names(named.feature_names));
  }
  if (named.class_names.empty() || named.class_names.size() > most_recipe_classes)
    throw InputError("it must have from 1 to {} classes", most_recipe_classes);
  const std::string subject = text_in(file, "labels");
  if (subject != "nodes" && subject != "graphs")
    throw InputError("\"labels\" must be nodes or graphs, not {}", in_quotes(subject));
  named.recipe = {.labels_graphs = subject == "graphs",
                  .features = named.feature_names.size(),
                  .states = integer_in(file, "states", 2, most_recipe_states),
                  .classes = named.class_names.size(),
                  .counts_to = integer_in(file, "counts_to", 1, most_recipe_count)};
  read_trees(file, named.recipe);
  return named;
}

}  // namespace

Settings node_coding_in(const Settings& settings) {
  Settings coding{{"edge-categories", ""}, {"edge-numbers", "0"}};
  settings.choice("inputs", {"features", "categories", "degree", "constant"});
  for (const std::string& key : coding_keys) coding.set(key, settings.text(key));
  coding.set("feature-names", settings.text_or("feature-names", ""));
  return coding;
}

void write_recipe(const Communicator& comm, const NamedRecipe& named, const std::string& path) {
  const Recipe& recipe = named.recipe;
  Json file{{"format", format_name},
            {"version", recipe_version},
            {"labels", recipe.labels_graphs ? "graphs" : "nodes"},
            {"states", recipe.states},
            {"counts_to", recipe.counts_to},
            {"classes", named.class_names},
            {"features", named.feature_names}};
  for (const std::string& key : coding_keys) file["coding"][key] = named.coding.text(key);
  file["coding"]["feature-names"] = named.coding.text_or("feature-names", "");
  file["input"] = tree_json(recipe, 0, 0);
  file["layers"] = Json::array();
  for (size_t layer = 1; layer <= recipe.layers(); ++layer)
    file["layers"].push_back(tree_json(recipe, layer, 0));
  file["output"] = tree_json(recipe, recipe.output_tree(), 0);
  OutputFile output(comm, path);
  output.write_once(json_text(file, 2) + "\n");
  output.commit();
}

NamedRecipe read_recipe(const Communicator& comm, const std::string& path) {
  std::string text;
  comm.on_root([&] { text = first_bytes({path}, largest_file + 1); });
  comm.broadcast(text);
  if (text.size() > largest_file) throw InputError("{} is too large for a recipe (64 MB)", path);
  // A tree may be a chain.
  const auto document =
      parse_json<SortedJson>(text, "the recipe " + path, most_tree_leaves + default_nesting_limit);
  try {
    return recipe_in(document);
  } catch (const SortedJson::exception& error) {
    throw InputError("{} is not a recipe: {}", path, error.what());
  } catch (const InputError& error) {
    throw InputError("{}: {}", path, error.what());
  }
}

}  // namespace lockstep
