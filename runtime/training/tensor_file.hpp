#pragma once

#include <map>
#include <string>

#include "partitions/mpi/communicator.hpp"
#include "runtime/values/weights.hpp"

namespace lockstep {

/// The content of a safetensors file. Those written here carry a checksum, which reading verifies.
struct TensorFile {
  struct Tensor {
    std::vector<size_t> shape;
    Array<float> values;
  };

  std::string label;
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;

  /// Collective; every rank gets all of it. Integer tensors, which only count things, are left out.
  static TensorFile read(const Communicator& comm, const std::string& path);
  /// Collective; writes the root's.
  void write(const Communicator& comm, const std::string& path) const;

  /// Adds an array that is laid out like the weights, a tensor at a time.
  void put(const Weights& layout, const Array<float>& flat, const std::string& prefix = "");
  /// Takes those tensors out again. One that is missing or of another shape is an error that names it.
  void take(const Weights& layout, Array<float>& flat, const std::string& prefix = "");
  /// Refuses tensors that nothing took, since they mean another architecture.
  void require_all_taken() const;
};

}  // namespace lockstep
