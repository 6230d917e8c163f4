#include "models/recipes/distillation.hpp"

#include <fmt/core.h>

#include <map>

#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

using TreeNode = DecisionTree::Node;

/// Each column, and then each comparison of two counts of one group.
std::vector<Quantity> candidates_for(const Recipe& recipe, size_t tree) {
  const std::vector<uint32_t> columns = recipe.columns(tree);
  std::vector<Quantity> all;
  all.reserve(columns.size());
  for (const uint32_t column : columns) all.push_back({column});
  for (const uint32_t column : columns) {
    for (uint32_t other = 0; other < recipe.states && recipe.is_count(tree, column); ++other) {
      if (other != state_of(column)) all.push_back({column, column_of(group_of(column), other)});
    }
  }
  return all;
}

/// A recipe that is changed a decision at a time. Each trial runs all of it from the changed tree on.
class Pruner {
 public:
  struct Place {
    size_t tree;
    uint32_t node;
    auto operator<=>(const Place&) const = default;
  };
  struct Trial {
    Place place;
    TreeNode replacement;
    Evaluation evaluation;
    Grade grade;
  };

  Pruner(Recipe start, const RecipeInput& input, const Grader& grader)
      : recipe(std::move(start)),
        evaluation_(input, recipe),
        grader_(grader),
        grade_(grader(evaluation_.answers())) {}

  Recipe recipe;

  const Grade& grade() const { return grade_; }
  const TreeNode& at(Place place) const { return recipe.trees[place.tree].nodes[place.node]; }
  std::array<TreeNode, 2> branches(Place place) const {
    return {at({place.tree, at(place).yes}), at({place.tree, at(place).no})};
  }

  std::vector<Place> decisions() const {
    std::vector<Place> all;
    for (size_t tree = 0; tree < recipe.trees.size(); ++tree) {
      for (const uint32_t node : recipe.trees[tree].decisions()) all.push_back({tree, node});
    }
    return all;
  }

  Trial with(Place place, const TreeNode& replacement) {
    TreeNode& node = recipe.trees[place.tree].nodes[place.node];
    const TreeNode before = std::exchange(node, replacement);
    Evaluation changed = evaluation_;
    changed.update(recipe, place.tree);
    node = before;
    const Grade grade = grader_(changed.answers());
    return {place, replacement, std::move(changed), grade};
  }

  void keep(Trial trial) {
    recipe.trees[trial.place.tree].nodes[trial.place.node] = trial.replacement;
    evaluation_ = std::move(trial.evaluation);
    grade_ = trial.grade;
  }

 private:
  Evaluation evaluation_;
  const Grader& grader_;
  Grade grade_;
};

/// Tries the commonest answer in a decision's place, and then each of its branches.
bool remove_for_free(Pruner& pruner, Pruner::Place place) {
  const TreeNode leaf{.answer = pruner.at(place).answer, .rows = pruner.at(place).rows};
  std::vector<TreeNode> replacements{leaf};
  for (const TreeNode& branch : pruner.branches(place)) {
    if (!branch.is_leaf() || branch.answer != leaf.answer) replacements.push_back(branch);
  }
  const Grade before = pruner.grade();
  for (const TreeNode& replacement : replacements) {
    Pruner::Trial trial = pruner.with(place, replacement);
    if (trial.grade.validation < before.validation || trial.grade.training < before.training) continue;
    pruner.keep(std::move(trial));
    return true;
  }
  return false;
}

/// For a decision between two leaves: the better of them in its place.
Pruner::Trial cheapest_removal(Pruner& pruner, Pruner::Place place) {
  const auto [yes, no] = pruner.branches(place);
  Pruner::Trial first = pruner.with(place, yes);
  Pruner::Trial second = pruner.with(place, no);
  return std::move(second.grade > first.grade ? second : first);
}

}  // namespace

Recipe distil(Recipe recipe, const RecipeInput& input, const Lessons& lessons, size_t most_leaves) {
  recipe.trees.assign(lessons.size(), {});
  Evaluation evaluation(input, recipe);
  for (size_t tree = 0; tree < lessons.size(); ++tree) {
    recipe.trees[tree] = fit_tree(input.share.comm, evaluation.rows_of(recipe, tree), lessons[tree],
                                  candidates_for(recipe, tree),
                                  tree == recipe.output_tree() ? recipe.classes : recipe.states, most_leaves);
    evaluation.update(recipe, tree);
  }
  return recipe;
}

Recipe refit_output_tree(Recipe recipe, const RecipeInput& input, std::span<const Lesson> labels,
                         size_t max_leaf_count, const Grader& grader) {
  Evaluation evaluation(input, recipe);
  const Grade distilled_grade = grader(evaluation.answers());
  const size_t tree = recipe.output_tree();
  Recipe refitted = recipe;
  refitted.trees[tree] = fit_tree(input.share.comm, evaluation.rows_of(recipe, tree), labels,
                                  candidates_for(recipe, tree), recipe.classes, max_leaf_count);
  evaluation.update(refitted, tree);
  // A tree fitted to noisy labels is large, and would win a close comparison by chance.
  const double validation_error = 1 - grader(evaluation.answers()).validation;
  return std::move(2 * validation_error < 1 - distilled_grade.validation ? refitted : recipe);
}

Recipe pruned_losslessly(Recipe recipe, const RecipeInput& input, const Grader& grader) {
  Pruner pruner(std::move(recipe), input, grader);
  Progress progress("pruning trial", 0);
  int64_t trials = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    std::vector<Pruner::Place> places = pruner.decisions();
    // Shares of the root's rows, so that graphs and nodes compare. Of equals, the lower decision comes first.
    std::ranges::reverse(places);
    std::ranges::stable_sort(places, {}, [&](Pruner::Place place) {
      return static_cast<double>(pruner.at(place).rows) /
             static_cast<double>(pruner.at({place.tree, 0}).rows);
    });
    for (const Pruner::Place place : places) {
      if (!std::ranges::contains(pruner.recipe.trees[place.tree].decisions(), place.node)) continue;
      changed |= remove_for_free(pruner, place);
      if (++trials; progress.due())
        progress.show(trials, fmt::format("{} decisions", pruner.recipe.decision_nodes()));
    }
  }
  return std::move(pruner.recipe);
}

Recipe pruned_to(int64_t decisions, Recipe recipe, const RecipeInput& input, const Grader& grader) {
  Pruner pruner(std::move(recipe), input, grader);
  // What each removal cost when it was last tried. Only the cheapest is tried again after a change.
  std::map<Pruner::Place, Grade> costs;
  const auto try_removal = [&](Pruner::Place place) {
    Pruner::Trial trial = cheapest_removal(pruner, place);
    costs[place] = {pruner.grade().validation - trial.grade.validation,
                    pruner.grade().training - trial.grade.training};
    return trial;
  };
  const auto cheapest = [&] {
    return std::ranges::min_element(costs, {}, [](const auto& entry) { return entry.second; })->first;
  };
  while (pruner.recipe.decision_nodes() > decisions) {
    for (const Pruner::Place place : pruner.decisions()) {
      if (!costs.contains(place) && std::ranges::all_of(pruner.branches(place), &TreeNode::is_leaf))
        try_removal(place);
    }
    Pruner::Trial trial = try_removal(cheapest());
    while (cheapest() != trial.place) trial = try_removal(cheapest());
    costs.erase(trial.place);
    pruner.keep(std::move(trial));
  }
  return std::move(pruner.recipe);
}

Recipe finished(Recipe recipe, const RecipeInput& input) {
  uint32_t last_read = 0;
  for (const uint32_t place : recipe.trees.back().decisions())
    last_read = std::max(last_read, group_of(recipe.trees.back().nodes[place].quantity.column));
  recipe.trees.erase(recipe.trees.begin() + last_read + 1, recipe.trees.end() - 1);

  const Evaluation evaluation(input, recipe);
  for (size_t tree = 0; tree < recipe.trees.size(); ++tree) {
    std::vector<TreeNode>& nodes = recipe.trees[tree].nodes;
    const TreeRows rows = evaluation.rows_of(recipe, tree);
    std::vector<int64_t> visits(nodes.size(), 0);
    for (size_t row = 0; row < rows.count; ++row) {
      uint32_t place = 0;
      for (++visits[0]; !nodes[place].is_leaf(); ++visits[place]) place = nodes[place].next(rows[row]);
    }
    input.share.comm.reduce(Reduction::sum, visits);
    for (size_t place = 0; place < nodes.size(); ++place) nodes[place].rows = visits[place];
  }
  return recipe;
}

}  // namespace lockstep
