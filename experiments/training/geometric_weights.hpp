#pragma once
// Exchange of weights with PyTorch Geometric's GCN, GraphSAGE, GIN and GAT. The tensors have the same names
// and shapes on both sides, so only the architecture needs translating.

#include "partitions/support/settings.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep {

/// Whether `file` is a state_dict of the PyTorch Geometric class that `model_name` stands for, as far as the
/// absence of lockstep's metadata, encoders and heads shows.
bool is_geometric_state_dict(const TensorFile& file, const std::string& model_name);

/// The defaults of the PyTorch Geometric constructor arguments that neither the state_dict nor `user_options`
/// determine, as lockstep options. Empty unless `is_geometric_state_dict`. `user_options` has "model".
Settings list_assumed_options(const TensorFile& file, const Settings& user_options);

/// The architecture of a state_dict, from its tensors, `user_options` and `list_assumed_options`.
Settings infer_architecture(const TensorFile& file, const Settings& user_options);
/// The same, completed with all that is needed to predict nodes from numeric features.
Settings infer_prediction_settings(const TensorFile& file, const Settings& user_options);

/// Adds what PyTorch Geometric needs besides the weights of the model that `settings` describe: GIN's fixed
/// `eps`, the constructor's arguments as metadata, and a "requires.*" tensor for each feature with which the
/// weights would load there but give other outputs.
void add_geometric_extras(TensorFile& file, const Settings& settings);
/// Removes those tensors, if `file` has them. Refuses a fixed `eps` that is not 0.
void remove_geometric_extras(TensorFile& file, const Settings& settings);

}  // namespace lockstep
