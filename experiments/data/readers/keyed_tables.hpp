#pragma once

#include "experiments/data/readers/splits.hpp"

namespace lockstep {

struct KeyedFiles {
  InputFile edges;
  std::optional<InputFile> features;
  std::optional<InputFile> labels;
  bool features_end_with_label = false;  // without a header to say so
  std::optional<InputFile> split_table = {};
  SplitFiles split_lists = {};
};

/// Collective: a graph with its edge features, and with any tables of features, labels and splits that are
/// keyed by node name.
Dataset read_keyed_tables(const DataRequest& request, const KeyedFiles& files);

}  // namespace lockstep
