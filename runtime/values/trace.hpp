#pragma once

#include <map>
#include <memory>

#include "runtime/ledger.hpp"
#include "runtime/values/operation.hpp"

namespace lockstep {

/// What a model may know of its data while it is traced.
struct DataShape {
  FeatureShape node_features = {};
  size_t edge_features = 0;
  size_t edge_types = 0;  // if the leading edge features say, one-hot, which type an edge has
  bool directed = false;
  int64_t max_degree = 0;
};

struct TraceOptions {
  bool training = false;
  int message_bits = 32;   // per number sent to a neighbour
  bool optimised = true;   // off, every operation runs as written, in a pass of its own
  int gradient_bits = 32;  // per number that the backward pass sends to a neighbour
  /// Every sum over rows is exact (kernels/exact_sums.hpp), so gradients do not depend on the layout at all.
  bool exact_sums = false;
};

/// Collective: the cost of consecutive rounds in which each row that crosses an edge is `bits` wide.
Ledger ledger_of(const Communicator& comm, std::span<const Route::Traffic> rounds, int64_t bits);

/// The record of one run through a model's code: its operations, in order, and what it would cost as written.
class Trace {
 public:
  Trace(Weights& model_weights, const DataShape& data_shape, const TraceOptions& trace_options)
      : weights(model_weights), data(data_shape), options(trace_options) {}

  Weights& weights;
  const DataShape data;
  const TraceOptions options;
  Domain shared;

  template <class Kind, class... Arguments>
  Kind* add(Arguments&&... arguments) {
    auto created = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
    Kind* const operation = created.get();
    adopt(std::move(created));
    return operation;
  }
  /// What `make` returned when `key` was first asked for.
  Operation* once(const std::string& key, const std::function<Operation*()>& make);
  const std::vector<std::unique_ptr<Operation>>& operations() const { return operations_; }

  /// Both return the earlier one of that name, if there is one.
  Domain* domain(const Domain& declared);
  Channel* channel(const Channel& declared);
  /// Forgets which rows and routes the last pass ran on.
  void unbind();

  /// Tells apart the places in the code that draw coins.
  uint64_t next_coin_site() { return ++coin_sites_; }

  /// The program sends `bits` along every link, once `after` is known.
  void count_exchange(Channel* along, const Operation* after, int64_t bits) {
    exchanges_.push_back({along, after->round, bits});
  }
  void count_collective() { ++collectives_; }
  /// What is done once on a graph before the first layer, such as flooding. `cost` is collective, and a name
  /// counts once.
  void count_set_up(const std::string& name, std::function<Ledger(Scene&)> cost) {
    set_ups_.emplace(name, std::move(cost));
  }

  struct Cost {
    Ledger ledger;
    std::vector<int64_t> widest_by_round;  // in bits per edge and direction
    Ledger set_up = {};

    /// Takes in the same pass on other graphs, which runs in the same rounds.
    void add_alongside(const Cost& other);
    /// The rounds needed when an edge carries `bandwidth` bits in each.
    int64_t rounds_at(int64_t bandwidth) const;
  };
  /// Collective, after a pass on `scene`.
  Cost cost(Scene& scene);

  /// Adds the backward pass of the sum of all of `loss`, and returns the operations that give the gradients.
  std::vector<Operation*> differentiate(Operation* loss);

 private:
  struct Exchange {
    Channel* channel;
    int round;
    int64_t bits;
  };

  void adopt(std::unique_ptr<Operation> operation);

  std::vector<std::unique_ptr<Operation>> operations_;
  std::map<std::string, Operation*> made_once_;
  std::map<std::string, Domain> domains_;
  std::map<std::string, Channel> channels_;
  std::vector<Exchange> exchanges_;
  std::map<std::string, std::function<Ledger(Scene&)>> set_ups_;
  int64_t collectives_ = 0;
  uint64_t coin_sites_ = 0;
};

}  // namespace lockstep
