#pragma once

#include "runtime/values/storage.hpp"

namespace lockstep {

/// A trace made ready to run, on any scene, any number of times.
class Plan {
 public:
  /// `effects` are run for what they do, such as adding to gradients.
  Plan(Trace& trace, std::vector<Operation*> outputs, const std::vector<Operation*>& effects = {});

  /// Collective. Returns this rank's rows of each output, in buffers of the pass's pool.
  std::vector<Array<float>> run(Pass& pass);
  const std::vector<PlacedStage>& stages() const { return stages_; }

 private:
  struct BlockRange {
    size_t begin;
    size_t end;
    int thread;
  };
  struct alignas(64) ThreadSpace {
    Array<float> scratch;
    std::vector<Tile> tiles;
  };

  void begin_stage(const PlacedStage& stage, Pass& pass);
  void run_rows(const PlacedStage& stage, Pass& pass, size_t begin, size_t end);
  int cut_blocks(const PlacedStage& stage, size_t begin, size_t end);
  void lay_out_scratch(const PlacedStage& stage, int threads);
  void run_block(const PlacedStage& stage, Pass& pass, const BlockRange& range);
  Tile tile(const Place& place, const BlockRange& range);

  Trace& trace_;
  std::vector<Operation*> outputs_;
  std::vector<PlacedStage> stages_;
  std::vector<Array<float>> buffers_;  // by operation, while it is stored
  std::vector<float*> data_;
  std::vector<BlockRange> blocks_;
  std::vector<size_t> slot_offsets_;
  std::vector<ThreadSpace> threads_;
};

}  // namespace lockstep
