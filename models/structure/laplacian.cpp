#include "models/structure/laplacian.hpp"

#include "partitions/graph/components.hpp"
#include "partitions/support/random.hpp"

namespace lockstep {
namespace {

constexpr int64_t word_bits = 64;

/// One product, on a range of nodes. Neighbours are summed in port order.
struct Product {
  static constexpr size_t ports_ahead = 48;  // on a large graph, nearly every message misses the cache

  size_t last_port;
  const size_t* offsets;
  const LocalId* neighbours;
  const double* degrees;
  const double* masses;
  const double* input;
  double* output;
  Laplacian::Factors factors;

  template <size_t Columns>
  void strip(size_t node, size_t width, size_t first) const {
    std::array<double, Columns> heard{};
    for (size_t port = offsets[node]; port < offsets[node + 1]; ++port) {
      __builtin_prefetch(input + neighbours[std::min(port + ports_ahead, last_port)] * width + first);
      const double* const message = input + neighbours[port] * width + first;
      for (size_t i = 0; i < Columns; ++i) heard[i] += message[i];
    }
    const double degree = degrees[node];
    const double factor = factors.product / masses[node];
    const size_t place = node * width + first;
    for (size_t i = 0; i < Columns; ++i) {
      const double own = input[place + i];
      heard[i] =
          factor * (degree * own - heard[i]) + factors.input * own + factors.output * output[place + i];
    }
    std::ranges::copy(heard, output + place);
  }

  void run(size_t begin, size_t end, size_t width) const {
    for (size_t node = begin; node < end && width == 1; ++node) strip<1>(node, 1, 0);
    for (size_t node = begin; node < end && width > 1; ++node) {
      size_t first = 0;
      for (; first + 8 <= width; first += 8) strip<8>(node, width, first);
      for (; first + 4 <= width; first += 4) strip<4>(node, width, first);
      for (; first < width; ++first) strip<1>(node, width, first);
    }
  }
};

}  // namespace

SpectralGraph SpectralGraph::of(const Graph& graph, const Placement& placement) {
  require_undirected(graph, "a spectrum");
  const Communicator& comm = graph.comm;
  const Array<int64_t> labels = component_labels(graph);
  Table<int64_t> numbers{graph.nodes, 1, Array<int64_t>(labels.size())};
  int64_t roots = 0;
  for (size_t row = 0; row < labels.size(); ++row)
    numbers.values[row] = labels[row] == graph.id(row) ? roots++ : 0;
  const Ranges components = Ranges::of_counts(comm, roots);
  for (int64_t& number : numbers.values) number += components.begin();
  numbers.values = numbers.fetch(comm, labels);
  SpectralGraph result{placement.share_of(graph), components.total()};
  result.component_of = numbers.fetch(comm, result.share.owned_ids());
  return result;
}

SolverOptions SolverOptions::of(const Settings& settings, uint64_t seed) {
  SolverOptions options{.seed = seed};
  if (settings.has("max-rounds")) options.max_rounds = settings.integer("max-rounds", 1);
  return options;
}

int64_t SolverOptions::rounds_for(const GraphFacts& graph) const {
  constexpr int64_t work = 10'000'000'000;
  return max_rounds.value_or(std::clamp<int64_t>(work / (1 + graph.nodes + 2 * graph.links), 300, 1'000'000));
}

Laplacian::Laplacian(const Share& partitioned, LaplacianKind kind)
    : share(partitioned),
      kind_(kind),
      degrees_(share.owned),
      masses_(share.owned),
      max_degree_(static_cast<double>(share.facts.max_degree)) {
  for (size_t node = 0; node < share.owned; ++node) {
    degrees_[node] = static_cast<double>(share.ports.degree(node));
    total_mass_ += masses_[node] = mass_of(share.ports.degree(node), kind);
  }
  total_mass_ = share.comm.sum(total_mass_);  // of whole numbers, and so exact
  ++ledger.collectives;
}

double Laplacian::upper_bound() const {
  return kind_ == LaplacianKind::normalised ? 2 : 2 * std::max(1.0, max_degree_);
}

double Laplacian::tolerance(double eigenvalue) const {
  constexpr double absolute = 1e-8;
  constexpr double relative = 1e-3;  // so that a tiny gap has some digits
  constexpr double attainable = 1e-13;
  return std::max(attainable * upper_bound(), std::min(absolute, relative * eigenvalue));
}

NodeVectors Laplacian::random(size_t width, uint64_t key) const {
  NodeVectors vectors = zeros(width);
  parallel_for(share.owned, [&](size_t node) {
    Coins coins(key, share.ids[node]);
    for (double& value : std::span(vectors.row(node), width))
      value = (2 * coins.real() - 1) / std::sqrt(masses_[node]);
  });
  return vectors;
}

void Laplacian::apply(NodeVectors& input, NodeVectors& output, const Factors& factors) {
  const size_t width = input.width;
  const Product product{share.ports.neighbours.size() - 1,
                        share.ports.offsets.data(),
                        share.ports.neighbours.data(),
                        degrees_.data(),
                        masses_.data(),
                        input.row(0),
                        output.row(0),
                        factors};
  const auto run = [&](size_t first, size_t last) {
    parallel_chunks(last - first, 64 + 8192 / width, [&](size_t begin, size_t end, int /*thread*/) {
      Product(product).run(first + begin, first + end, width);
    });
  };
  staging_.resize(share.halo.exported.size() * width);
  Transfers transfers;
  share.halo.start_copy(transfers, input.row(0), width, staging_.data(), input.row(share.owned));
  run(0, share.interior);
  transfers.wait();
  run(share.interior, share.owned);
  if (!created_ends_.empty()) cross_created_links(input, output, factors.product);

  ledger += Ledger::round_of(2 * share.facts.links + std::ssize(created_ends_),
                             word_bits * static_cast<int64_t>(width));
}

/// The halo was planned without these links. They are few, so their messages share one buffer.
void Laplacian::cross_created_links(const NodeVectors& input, NodeVectors& output, double factor) const {
  const size_t width = input.width;
  NodeVectors sent{width, Array<double>(created_ends_.size() * width, 0)};
  for (const auto& [end, node] : own_ends_) std::copy_n(input.row(node), width, sent.row(end));
  share.comm.reduce(Reduction::sum, sent.values);
  for (const auto& [end, node] : own_ends_) {
    for (size_t i = 0; i < width; ++i) output.row(node)[i] -= factor / masses_[node] * sent.row(end ^ 1)[i];
  }
}

double Laplacian::centre_and_normalise(NodeVectors& vector, double bound) {
  double* const values = vector.row(0);
  const double* const masses = masses_.data();
  const double mean = sums<1>({bound * std::sqrt(total_mass_)},
                              [=](size_t node) { return std::array{masses[node] * values[node]}; })[0] /
                      total_mass_;
  const double length = std::sqrt(sums<1>({bound * bound}, [=](size_t node) {
    return std::array{masses[node] * (values[node] - mean) * (values[node] - mean)};
  })[0]);
  const double factor = length > 0 ? 1 / length : 0;
  parallel_for(share.owned, [=](size_t node) { values[node] = (values[node] - mean) * factor; });
  return length;
}

void Laplacian::link(GlobalId first, GlobalId second) {
  double gained_mass = 0;
  for (const GlobalId end : {first, second}) {
    const size_t node = std::ranges::find(share.owned_ids(), end) - share.owned_ids().begin();
    if (node < share.owned) {
      own_ends_.emplace_back(created_ends_.size(), node);
      max_degree_ = std::max(max_degree_, ++degrees_[node]);
      const double mass = mass_of(static_cast<size_t>(degrees_[node]), kind_);
      gained_mass += mass - std::exchange(masses_[node], mass);
    }
    created_ends_.push_back(end);
  }
  total_mass_ += share.comm.sum(gained_mass);
  max_degree_ = share.comm.max(max_degree_);
  ++ledger.collectives;
}

}  // namespace lockstep
