#include "experiments/training/training_options.hpp"

#include "experiments/training/worker_options.hpp"

namespace lockstep {

const Options& model_options() {
  static const Options options{
      {"task", "node|graph|edge|link", "what is predicted (whatever the data labels)"},
      {"objective", "NAME", "classification, multi-label or regression (judged from the labels)"},
      {"classes", "N", "how many classes there are (the largest label + 1)"},
      {"metric", "NAME", "accuracy, balanced-accuracy, f1, roc-auc, average-precision, mae, rmse or mape"},
      {"loss", "mae|mse", "for regression (mae)"},
      {"supervision", "NAME",
       "on solved:problem=P, learn from its answers, its states or its own loss (answers)"},
      {"inputs", "NAME", "features, categories (of nodes), degree or constant (features if there are any)"},
      {"normalise", "yes|no", "scale each node's features to sum 1 (if they are a bag of words)"},
      {"edge-weights", "yes|no",
       "gcn weights its messages by them; other edge models get them as a feature (yes)"},
      {"layers", "N", "how many layers"},
      {"hidden", "N", "their width"},
      {"norm", "NAME",
       "after each layer: none, batch or layer; or over each graph: instance, graph or graph-layer"},
      {"activation", "relu|elu|tanh", "after each layer"},
      {"act-first", "yes|no", "apply the activation before the norm (no)"},
      {"residual", "yes|no", "add each layer's input to its result"},
      {"encoder", "yes|no", "embed the features before the first layer"},
      {"head", "NAME", "none, linear, mlp or per-layer"},
      {"readout", "sum|mean|max|min", "pools a graph's nodes"},
      {"dropout", "P", "after each layer, or on per-layer heads"},
      {"input-dropout", "P", "on the features (as --dropout on one graph, else 0)"},
      {"augment", "NAME", "give any layer ports, ids, random features or angles (none)"},
      {"coordinates", "2|3", "for angles: how many of the last features are a position"},
      {"rewire", "METHOD", "run on each graph as rewired by fosr, sdrf or another method of `list` (none)"},
      {"rewire-steps", "K", "for each graph (10)"},
      {"fully-adjacent", "yes|no", "in the last layer a node hears its whole graph, by a collective (no)"},
      {"message-bits", "B", "quantise each number sent to a neighbour (32: off)"},
  };
  return options;
}

Options training_options() {
  Options options{
      {"epochs", "N", "exactly that many, unless --patience is given"},
      {"batch-size", "N", "graphs per step, over all ranks; with --workers, for each"},
      {"sample", "SAMPLER", "train on less of one graph: neighbours, saint, clusters or coarse; see `list`"},
      {"balance", "yes|no", "weight the loss so that all classes count alike"},
      {"optimiser", "sgd|adam|adamw", "(adam)"},
      {"lr", "X", "the learning rate"},
      {"momentum", "X", "for sgd (0)"},
      {"weight-decay", "X", "L2 penalty, or decoupled with adamw"},
      {"decay-only", "PREFIX", "decay only the tensors whose names start so"},
      {"clip", "NORM", "limit the gradient's norm"},
      {"schedule", "constant|step|cosine", "of the learning rate"},
      {"halve-every", "N", "epochs, for the step schedule (50)"},
      {"warmup", "N", "epochs over which the rate rises (0)"},
      {"select", "metric|loss|last", "test the epoch that is best on validation, or the last (metric)"},
      {"refresh-norms", "yes|no", "measure batch norm's statistics again with the final weights"},
      {"patience", "N", "stop after so many epochs without a better validation score"},
      {"until-loss", "X", "stop after the first epoch whose training loss is no more"},
      {"folds", "K", "stratified cross-validation"},
      {"seeds", "N", "repeat with the seeds from --seed on"},
      {"gradient-bits", "B", "quantise each number that the backward pass sends to a neighbour (32: off)"},
      {"label-noise", "P", "replace each training label by a random one with that probability (0)"},
      {"noisy-copies", "N", "add so many copies of each training example, with random labels (0)"},
      {"koopman", "", "jump ahead along a linear map fitted to the last epochs' weights"},
      {"koopman-window", "N", "epochs between jumps, to which the map is fitted (12)"},
      {"koopman-rank", "N", "the most modes that the map has (1)"},
      {"koopman-jump", "N", "the most epochs that a jump spans (50)"},
  };
  options = under_heading("Training", options);
  append(options, under_heading("Workers", WorkerOptions::declared()));
  return options;
}

}  // namespace lockstep
