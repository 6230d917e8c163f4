#pragma once

#include <string>
#include <vector>

#include "runtime/learned/value.hpp"

namespace lockstep {

class Trace;

/// How a matrix starts: uniform within sqrt(6 / (in + out)), or as in PyTorch within 1 / sqrt(in), or with
/// the unit variance of an embedding table.
enum class Start { glorot, fan_in, unit };

/// A place among the model's weights, named as PyTorch names them: `scope / "lin"` holds "lin.weight".
/// Weights are made where they are first used, and using a name again shares them.
class Scope {
 public:
  explicit Scope(Trace& trace) : trace_(&trace) {}

  Scope operator/(const std::string& name) const;
  Scope operator/(size_t number) const { return *this / std::to_string(number); }

  /// A learned row: `centre` plus a uniform draw within `spread`. `shape` is how files hold it.
  SharedValue tensor(const std::string& name, const std::vector<size_t>& shape, float centre = 0,
                     float spread = 0) const;
  /// `x` times this scope's matrix.
  template <class W>
  Value<W> project(Value<W> x, size_t width, Start start = Start::fan_in) const {
    return Value<W>(project(x.operation(), width, start));
  }
  /// In training a collective: the statistics are those of all rows on all ranks.
  template <class W>
  Value<W> batch_norm(Value<W> x) const {
    return Value<W>(batch_norm(x.operation()));
  }

 private:
  Operation* project(Operation* x, size_t width, Start start) const;
  Operation* batch_norm(Operation* x) const;

  Trace* trace_;
  std::string prefix_;
};

}  // namespace lockstep
