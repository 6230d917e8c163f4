#pragma once
// From a network with categorical states to a small recipe. Every function is collective.

#include "models/recipes/evaluation.hpp"

namespace lockstep {

/// What the network did on the training data: for each tree of the recipe, the answers to imitate.
using Lessons = std::vector<Array<Lesson>>;

/// Fits a tree to each part of `lessons`. Each sees the states that the trees before it give, so that it can
/// make up for their errors. `recipe` gives the sizes.
Recipe distil(Recipe recipe, const RecipeInput& input, const Lessons& lessons, size_t most_leaves);

/// How good a recipe's answers are, from 0 to 1.
struct Grade {
  double validation;
  double training;
  auto operator<=>(const Grade&) const = default;
};
/// Must give all ranks the same grade.
using Grader = std::function<Grade(const Array<uint32_t>& answers)>;

/// Fits the output tree to `labels` instead of the network's answers, if that more than halves the validation
/// error. The states can hold more than the network's head has learned to read.
Recipe refit_output_tree(Recipe recipe, const RecipeInput& input, std::span<const Lesson> labels,
                         size_t max_leaf_count, const Grader& grader);

/// Removes decisions, the least used first, for as long as neither grade falls.
Recipe pruned_losslessly(Recipe recipe, const RecipeInput& input, const Grader& grader);
/// Removes the decisions that cost least, until at most so many are left.
Recipe pruned_to(int64_t decisions, Recipe recipe, const RecipeInput& input, const Grader& grader);

/// Without the last layers if the output does not read them, and with each node's `rows` counted on all of
/// `input`.
Recipe finished(Recipe recipe, const RecipeInput& input);

}  // namespace lockstep
