#include "experiments/recipes/recipe_views.hpp"

#include <cmath>
#include <pugixml.hpp>
#include <sstream>

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

using TreeNode = DecisionTree::Node;

/// A user's name, quoted, as valid UTF-8 without control characters.
std::string format_for_view(const std::string& name) { return as_utf8(in_quotes(name)); }

/// The words for one tree.
struct Wording {
  const NamedRecipe& named;
  size_t tree;

  bool is_output() const { return tree == named.recipe.output_tree(); }
  const TreeNode& at(uint32_t place) const { return named.recipe.trees[tree].nodes[place]; }

  std::string title() const {
    if (is_output())
      return fmt::format("output: the {}'s class", named.recipe.labels_graphs ? "graph" : "node");
    return tree == 0 ? "layer 0: from the features"
                     : fmt::format("layer {}: from the states of layer {}", tree, tree - 1);
  }

  std::string answer(const TreeNode& leaf) const {
    return fmt::format("{} ({})",
                       is_output() ? "class " + format_for_view(named.class_names[leaf.answer])
                                   : fmt::format("state {}", leaf.answer),
                       leaf.rows);
  }

  std::string question(const TreeNode& node) const {
    const auto [column, minus] = node.quantity;
    if (tree == 0) {
      const bool is_category =
          column + named.coding.integer("node-numbers", 0) < std::ssize(named.feature_names);
      return format_for_view(named.feature_names[column]) +
             (is_category ? "" : fmt::format(" > {}", node.above));
    }
    const std::string when = is_output() ? fmt::format(" in layer {}", group_of(column)) : "";
    if (!named.recipe.is_count(tree, column)) return fmt::format("own state{} is {}", when, state_of(column));
    const char* const counted = is_output() ? "node" : "neighbour";
    if (node.quantity.compares())
      return fmt::format("more {}s in state {} than in state {}{}", counted, state_of(column),
                         state_of(minus), when);
    const int64_t least = static_cast<int64_t>(node.above) + 1;
    return fmt::format(
        "{} in state {}{}",
        least == 1 ? fmt::format("any {}", counted) : fmt::format("{} or more {}s", least, counted),
        state_of(column), when);
  }
};

void write_branch(const Wording& words, uint32_t place, const std::string& indent, std::string& text) {
  const TreeNode* node = &words.at(place);
  const char* opening = "";
  for (; !node->is_leaf(); node = &words.at(node->no), opening = "else ") {
    text += fmt::format("{}{}if {}:", indent, opening, words.question(*node));
    const bool ends = words.at(node->yes).is_leaf();
    text += ends ? "" : "\n";
    write_branch(words, node->yes, ends ? " " : indent + "  ", text);
  }
  text += fmt::format("{}{}{}\n", indent, *opening == 0 ? "" : "else: ", words.answer(*node));
}

/// Trees one below the other, each with its root on the left and a row for each leaf.
class Drawing {
 public:
  Drawing() {
    set(svg_, "xmlns", "http://www.w3.org/2000/svg", "font-family", "monospace", "font-size", 13);
    set(svg_.append_child("rect"), "width", "100%", "height", "100%", "fill", "white");
  }

  void add(const Wording& words) {
    set(label(margin, bottom_ += row, words.title()), "font-weight", "bold");
    add_branch(words, 0, margin);
    bottom_ += row / 2;
  }

  std::string text() {
    set(svg_, "width", right_ + margin, "height", bottom_ + margin);
    std::ostringstream stream;
    document_.save(stream, " ");
    return stream.str();
  }

 private:
  static constexpr int margin = 16;
  static constexpr int row = 32;
  static constexpr int letter = 8;
  static constexpr int gap = 48;

  template <class Value, class... Rest>
  static void set(pugi::xml_node element, const char* key, const Value& value, const Rest&... rest) {
    element.append_attribute(key) = fmt::format("{}", value).c_str();
    if constexpr (sizeof...(rest) > 0) set(element, rest...);
  }

  static int width_of(const std::string& words) { return letter * (static_cast<int>(words.size()) + 2); }

  pugi::xml_node label(int left, int middle, const std::string& words) {
    const pugi::xml_node element = svg_.append_child("text");
    set(element, "x", left, "y", middle + 4);
    element.text() = words.c_str();
    right_ = std::max(right_, left + width_of(words));
    return element;
  }

  /// Returns the height at which the node's box lies.
  int add_branch(const Wording& words, uint32_t place, int left) {
    const TreeNode& node = words.at(place);
    const std::string content = node.is_leaf() ? words.answer(node) : words.question(node) + "?";
    const int right = left + width_of(content);
    const int middle = node.is_leaf() ? bottom_ += row : add_fork(words, node, right);
    constexpr uint32_t golden_angle = 137;
    set(svg_.append_child("rect"), "x", left, "y", middle - 12, "width", right - left, "height", 24, "rx",
        node.is_leaf() ? 12 : 2, "stroke", "#555", "fill",
        node.is_leaf() ? fmt::format("hsl({},70%,85%)", node.answer * golden_angle % 360) : "#f4f4f4");
    label(left + letter, middle, content);
    return middle;
  }

  int add_fork(const Wording& words, const TreeNode& node, int left) {
    const int yes = add_branch(words, node.yes, left + gap);
    const int no = add_branch(words, node.no, left + gap);
    const int middle = (yes + no) / 2;
    const int stem = left + 12;
    set(svg_.append_child("path"), "fill", "none", "stroke", "#555", "d",
        fmt::format("M{} {}H{}M{} {}H{}V{}H{}", left, middle, stem, left + gap, yes, stem, no, left + gap));
    for (const auto& [height, word] : {std::pair(yes, "yes"), std::pair(no, "no")})
      set(label(stem + 6, height - 9, word), "font-size", 11, "fill", "#555");
    return middle;
  }

  pugi::xml_document document_;
  pugi::xml_node svg_ = document_.append_child("svg");
  int right_ = 0;
  int bottom_ = 0;
};

}  // namespace

std::string recipe_text(const NamedRecipe& named) {
  std::string text;
  for (size_t tree = 0; tree < named.recipe.trees.size(); ++tree) {
    const Wording words{named, tree};
    text += words.title() + "\n";
    write_branch(words, 0, "  ", text);
  }
  return text;
}

std::string recipe_drawing(const NamedRecipe& named) {
  Drawing drawing;
  for (size_t tree = 0; tree < named.recipe.trees.size(); ++tree) drawing.add({named, tree});
  return drawing.text();
}

}  // namespace lockstep
