#include "partitions/generators/generator.hpp"

#include <cmath>

namespace lockstep {
namespace {

/// Uniform weights: whole numbers if both bounds are written as such.
struct WeightRange {
  double low = 0;
  double high = 0;
  bool whole = false;

  explicit WeightRange(const std::string& text) {
    const auto [first, last] = split_range(text);
    low = to_real(first).value_or(NAN);
    high = to_real(last).value_or(NAN);
    if (!(low <= high && std::abs(low) < 0x1p53 && std::abs(high) < 0x1p53)) {
      throw InputError("weights must be LO..HI, such as 1..255, not {}", in_quotes(text));
    }
    whole = to_integer(first) && to_integer(last);
  }

  double draw(Coins coins) const {
    if (!whole) return low + (high - low) * coins.real();
    return low + static_cast<double>(coins.below(static_cast<uint64_t>(high - low) + 1));
  }
};

/// Leaves a generator as soon as it has declared its size.
struct SizeDeclared : std::exception {
  explicit SizeDeclared(const GraphSize& declared) : size(declared) {}
  GraphSize size;
};

Generation begin_generation(const Communicator& comm, const Generator& generator, const std::string& spec,
                            uint64_t seed, bool directed) {
  std::vector<std::string> parameters = generator.parameters;
  parameters.emplace_back("weights");
  return {.comm = comm,
          .spec = spec,
          .settings = Settings::of_spec(spec, parameters),
          .key = random_key(seed, generator.name),
          .edges = {.directed = directed}};
}

}  // namespace

int64_t Generation::declare(double node_count, double edge_count, Locality locality) {
  const GraphSize size{node_count, edge_count, settings.has("weights"), edges.directed, locality};
  if (only_declares) throw SizeDeclared(size);
  require_graph_fits(comm, size, spec);
  expected_edges = edge_count;
  return nodes = static_cast<int64_t>(node_count);
}

GraphSize declared_size(const Communicator& comm, const std::string& spec, bool directed) {
  const Generator& generator = Registry<Generator>::get(Settings::spec_name(spec));
  Generation generation = begin_generation(comm, generator, spec, 0, directed);
  generation.only_declares = true;
  try {
    generator.generate(generation);
  } catch (const SizeDeclared& declared) {
    return declared.size;
  }
  throw RunError("the generator {} does not declare its size", generator.name);
}

Graph generate_graph(const Communicator& comm, const std::string& spec, uint64_t seed, bool directed) {
  const Generator& generator = Registry<Generator>::get(Settings::spec_name(spec));
  Generation generation = begin_generation(comm, generator, spec, seed, directed);
  std::optional<WeightRange> range;
  if (generation.settings.has("weights")) range.emplace(generation.settings.text("weights"));
  generator.generate(generation);

  EdgeList& edges = generation.edges;
  edges.directed = directed;
  if (range) {
    edges.weighted = true;
    edges.weights.resize(edges.size());
    parallel_for(edges.size(), [&, weights = *range, key = random_key(seed, "weights")](size_t e) {
      const auto [low, high] = std::minmax(edges.ends[2 * e], edges.ends[2 * e + 1]);
      edges.weights[e] = weights.draw(Coins(key, hash_of(low, high)));
    });
  }
  return build_graph(comm, std::move(edges), NodeNames(generation.nodes, 0));
}

}  // namespace lockstep
