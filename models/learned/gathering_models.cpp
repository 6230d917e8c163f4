// Models that gather all of a graph's nodes at one of them and ignore its edges (Xu et al. 2020). There are
// no rounds, and the gather is one collective.
//   flat-mlp:    head(F(x(1) || ... || x(n))), in the order of ids
//   sorted-mlp:  the same, in the order of one feature
//   nes:         head(pool over the non-empty subsets S of F(LSTM(x(v) for v in S))), a neural exhaustive
//   search
#include <bit>

#include "models/learned/augmentation.hpp"
#include "models/learned/stack.hpp"
#include "partitions/support/errors.hpp"
#include "runtime/learned/gathering.hpp"

namespace lockstep {
namespace {

constexpr int64_t most_flat_objects = 4096;
constexpr int64_t most_searched_objects = 10;

size_t object_count(const Stack& stack, int64_t most) {
  const std::string name = stack.settings.text_or("model", "this model");
  if (stack.subject != Subject::graph) throw InputError("{} labels whole graphs only", name);
  const int64_t count = stack.settings.integer("objects", 1);
  if (count > most) throw InputError("{} takes graphs of at most {} nodes, not {}", name, most, count);
  return count;
}

NodeValue all_objects(const Stack& stack, size_t count) {
  return gathered(stack.self, augmented_features(stack.self, stack.settings), count);
}

/// F: the layers of `mlp`.
std::vector<NodeValue> through_layers(const Stack& stack, NodeValue x) {
  return stack.states(stack.self, Registry<Model>::get("mlp").layer, x);
}

/// The gathering node's prediction is the graph's, so there is no readout.
ModelOutput head(const Stack& stack, const std::vector<NodeValue>& states) {
  return Stack(stack.self, stack.weights, stack.settings, Subject::node, stack.outputs).predict(states);
}

ModelOutput flat_mlp(const Stack& stack) {
  return head(stack, through_layers(stack, all_objects(stack, object_count(stack, most_flat_objects))));
}

ModelOutput sorted_mlp(const Stack& stack) {
  const size_t count = object_count(stack, most_flat_objects);
  const auto last = static_cast<int64_t>(stack.self.features().width()) - 1;
  const int64_t key = stack.settings.integer_or("sort-by", last, 0, last);
  return head(stack, through_layers(stack, sorted_runs(all_objects(stack, count), count, key)));
}

ModelOutput exhaustive_search(const Stack& stack) {
  const size_t count = object_count(stack, most_searched_objects);
  stack.require_head();
  if (stack.norm() != Norm::none && stack.norm() != Norm::layer) {
    throw InputError("nes cannot share {} norm's statistics among its subsets", stack.settings.text("norm"));
  }
  const std::string& pooling = stack.settings.choice("readout", {"sum", "max"});
  const NodeValue objects = all_objects(stack, count);
  const size_t width = objects.width() / count;
  const NodeValue zeros = concat(std::vector(stack.hidden(), 0.0F * slice(objects, 0, 1)));
  // A subset's bits are its place here. It continues the run over all its members but the last.
  std::vector<LstmState<AtNode>> runs{{zeros, zeros}};
  std::optional<NodeValue> pool;
  for (size_t subset = 1; subset < size_t{1} << count; ++subset) {
    const size_t last = std::bit_width(subset) - 1;
    runs.push_back(lstm_cell(stack.weights / "lstm", slice(objects, last * width, width),
                             runs[subset - std::bit_floor(subset)]));
    const NodeValue found = through_layers(stack, runs.back().hidden).back();
    pool = !pool ? found : *pool + (pooling == "max" ? relu(found - *pool) : found);
  }
  return head(stack, {*pool});
}

/// The weights' shape depends on it, so it is saved with them.
void count_objects(Settings& settings, const DataSizes& data) {
  settings.fill_from({{"objects", std::to_string(std::max<int64_t>(1, data.nodes / data.graphs))}});
}

const Option objects_option{"objects", "N",
                            "flat-mlp, sorted-mlp, nes: the nodes of each graph (as in the data)"};

const Register<Model> flat_entry({.name = "flat-mlp",
                                  .summary = "an MLP on all of a graph's nodes side by side",
                                  .architecture = flat_mlp,
                                  .options = {objects_option},
                                  .fit_to_data = count_objects,
                                  .reads_edges = false});
const Register<Model> sorted_entry({.name = "sorted-mlp",
                                    .summary = "flat-mlp, with the nodes in the order of one feature",
                                    .architecture = sorted_mlp,
                                    .options = {objects_option,
                                                {"sort-by", "COLUMN",
                                                 "sorted-mlp: that feature, counted from 0 (the last)"}},
                                    .fit_to_data = count_objects,
                                    .reads_edges = false});
const Register<Model> search_entry(
    {.name = "nes",
     .summary = "neural exhaustive search: an LSTM on every subset of the nodes",
     .architecture = exhaustive_search,
     .options = {objects_option},
     .defaults = {{"layers", "2"}, {"norm", "none"}, {"readout", "max"}},
     .fit_to_data = count_objects,
     .reads_edges = false});

}  // namespace
}  // namespace lockstep
