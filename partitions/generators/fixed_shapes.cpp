// Families that need no randomness.
#include <cmath>

#include "partitions/generators/generator.hpp"

namespace lockstep {
namespace {

double size(const Generation& graph, const std::string& key) {
  return static_cast<double>(graph.settings.integer(key, 1));
}

/// Joins each node to the next in its row and its column. Wrapping a side of 1 or 2 would add nothing new.
void lattice(Generation& graph, double row_count, double column_count, bool wraps) {
  const double nodes = row_count * column_count;
  graph.declare(nodes, row_count > 1 ? 2 * nodes : nodes, Locality::near_ids);
  const auto rows = static_cast<int64_t>(row_count);
  const auto columns = static_cast<int64_t>(column_count);
  graph.for_each_item(graph.nodes, [=](int64_t node, EdgeList& edges) {
    const int64_t column = node % columns;
    if (column + 1 < columns || (wraps && columns > 2))
      edges.add(node, node - column + (column + 1) % columns);
    if (node / columns + 1 < rows || (wraps && rows > 2))
      edges.add(node, (node + columns) % (rows * columns));
  });
}

void path_of_cliques(Generation& graph, double cliques, double clique_size) {
  const int64_t nodes = graph.declare(cliques * clique_size, cliques * clique_size * (clique_size + 1) / 2,
                                      cliques > 1 ? Locality::near_ids : Locality::none);
  graph.for_each_item(nodes,
                      [nodes, members = static_cast<int64_t>(clique_size)](int64_t node, EdgeList& edges) {
                        const int64_t next_clique = (node / members + 1) * members;
                        for (int64_t other = node + 1; other < next_clique; ++other) edges.add(node, other);
                        if (node + 1 == next_clique && next_clique < nodes) edges.add(node, next_clique);
                      });
}

/// Each clique loses the edge from its first node to its last, and these two are tied to the cliques beside
/// it. So the graph is regular.
void ring_of_cliques(Generation& graph) {
  const int64_t members = graph.settings.integer("size", 3);
  const double node_count = size(graph, "cliques") * size(graph, "size");
  const int64_t nodes = graph.declare(node_count, node_count * (size(graph, "size") - 1) / 2);
  graph.for_each_item(nodes, [=](int64_t node, EdgeList& edges) {
    const int64_t last = (node / members + 1) * members - 1;
    for (int64_t other = node + 1; other <= last - (node % members == 0 ? 1 : 0); ++other)
      edges.add(node, other);
    if (node == last) edges.add(node, (node + 1) % nodes);
  });
}

void barbell(Generation& graph) {
  const int64_t members = graph.settings.integer("size", 1);
  const auto between = static_cast<double>(graph.settings.integer_or("path", 0, 0));
  const double clique = size(graph, "size");
  const int64_t nodes = graph.declare(2 * clique + between, clique * clique + between);
  graph.for_each_item(nodes - 1, [=](int64_t node, EdgeList& edges) {
    const int64_t end = node >= nodes - members ? nodes : std::max(members, node + 2);
    for (int64_t other = node + 1; other < end; ++other) edges.add(node, other);
  });
}

void star(Generation& graph) {
  const int64_t nodes = graph.declare(size(graph, "n"), size(graph, "n"));
  graph.for_each_item(nodes - 1, [](int64_t leaf, EdgeList& edges) { edges.add(0, leaf + 1); });
}

void hypercube(Generation& graph) {
  const auto dimensions = static_cast<int>(graph.settings.integer("d", 0, 62));
  const int64_t nodes = graph.declare(std::exp2(dimensions), std::exp2(dimensions) * dimensions / 2);
  graph.for_each_item(nodes, [nodes](int64_t node, EdgeList& edges) {
    for (int64_t bit = 1; bit < nodes; bit *= 2) {
      if ((node & bit) == 0) edges.add(node, node | bit);
    }
  });
}

using Entry = Register<Generator>;
const Entry path({"path", "n nodes in a line", {"n"}, [](Generation& g) {
                    lattice(g, 1, size(g, "n"), false);
                  }});
const Entry ring({"ring", "n nodes in a cycle", {"n"}, [](Generation& g) {
                    lattice(g, 1, size(g, "n"), true);
                  }});
const Entry grid({"grid", "a rectangular lattice", {"rows", "cols"}, [](Generation& g) {
                    lattice(g, size(g, "rows"), size(g, "cols"), false);
                  }});
const Entry torus({"torus", "a lattice that wraps around", {"rows", "cols"}, [](Generation& g) {
                     lattice(g, size(g, "rows"), size(g, "cols"), true);
                   }});
const Entry complete({"complete", "all pairs of n nodes", {"n"}, [](Generation& g) {
                        path_of_cliques(g, 1, size(g, "n"));
                      }});
const Entry cliques({"path-of-cliques",
                     "cliques in a line, each joined to the next by one edge",
                     {"cliques", "size"},
                     [](Generation& g) { path_of_cliques(g, size(g, "cliques"), size(g, "size")); }});
const Entry clique_ring({"ring-of-cliques",
                         "a regular ring of cliques, each with one edge opened",
                         {"cliques", "size"},
                         ring_of_cliques});
const Entry barbell_entry(
    {"barbell", "two cliques, joined through a path of so many nodes (0)", {"size", "path"}, barbell});
const Entry star_entry({"star", "node 0 joined to the n - 1 others", {"n"}, star});
const Entry hypercube_entry({"hypercube", "the d-dimensional cube", {"d"}, hypercube});

}  // namespace
}  // namespace lockstep
