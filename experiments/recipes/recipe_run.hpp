#pragma once

#include "experiments/data/dataset.hpp"
#include "experiments/recipes/recipe_file.hpp"
#include "models/recipes/automaton.hpp"

namespace lockstep {

/// Collective: what a recipe runs on. Takes the raw features out of `data`.
RecipeInput recipe_input(const NamedRecipe& named, Dataset& data, const Share& share);

/// An algorithm, and what it needs of a data set besides the graph.
struct Runnable {
  Algorithm algorithm;
  /// Collective, before the run; empty if the graph is all. `inputs`, if there are any, are the one feature.
  std::function<void(Dataset& data, const Table<double>& inputs, const Share& share)> take_data = {};
};

/// Collective: the registered algorithm of that name, or the recipe in that file. A recipe is checked against
/// itself worked out layer by layer, which adds the accuracy where the data has labels.
Runnable find_runnable(const Communicator& comm, const std::string& name);

}  // namespace lockstep
