#pragma once

#include "partitions/graph/share.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {

struct SkipGramOptions {
  size_t dimensions;
  size_t window;
  size_t negatives;
  uint64_t seed;
};

/// An input vector and a context vector for each node, trained so that nodes predict those near them in
/// sequences (Mikolov et al. 2013).
///
/// The nodes are dealt at random into B blocks, where B depends on their number alone. In turn e, input block
/// i meets context block i + e, which also gives the negatives. No two blocks of a turn share a row, so ranks
/// and threads work at once and every layout gives the same bits. All members are collective.
class SkipGramTables {
 public:
  SkipGramTables(const Share& share, const SkipGramOptions& options);

  /// Trains on the rows of `length` ids that the ranks hold, in rank order. A row may end early, with -1.
  /// `first` numbers this rank's first row among all that are ever given. Returns how many pairs there were.
  int64_t train(std::span<const int64_t> sequences, size_t length, int64_t first, float rate);
  /// The input vectors, by global id.
  Table<float> vectors() const;
  int64_t collectives() const { return collectives_; }

 private:
  /// Rows within two blocks.
  struct Pair {
    uint32_t input;
    uint32_t context;
  };
  struct Contexts {
    Array<float> vectors;
    Array<uint32_t> noise;  // rows, each about as often as degree^(3/4) says
  };

  Lists<Pair> pairs_by_blocks(std::span<const int64_t> sequences, size_t length, int64_t first) const;
  void train_on(std::span<const Pair> pairs, size_t slot, float rate, uint64_t& coin);
  void pass_contexts_on();
  /// Of the rows of this rank's blocks; -1 for padding.
  Array<int64_t> own_ids() const;

  Communicator comm_;
  SkipGramOptions options_;
  int64_t nodes_;
  size_t blocks_;
  size_t block_rows_;
  Permutation places_;  // a node with place p is row p / B of block p mod B
  Ranges own_;          // input blocks
  std::vector<Array<float>> inputs_;
  std::vector<Contexts> contexts_;  // those that meet `inputs_` in this turn
  int64_t turns_ = 0;
  int64_t collectives_ = 0;
};

}  // namespace lockstep
