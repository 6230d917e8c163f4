// DIMACS challenge files: "p sp n m" with arcs "a u v weight" (.gr), and "p edge n m" with "e u v" (.col).
#include "partitions/formats/graph_format.hpp"
#include "partitions/graph/graph_memory.hpp"

namespace lockstep {
namespace {

struct Problem {
  int64_t nodes = 0;
  int64_t edges = 0;
  bool has_arcs = false;
  int64_t first_row = 0;
};

bool is_dimacs(std::string_view beginning) {
  Words words(first_content_line(beginning, "c"));
  return words.next() == "p" && !to_real(words.next()) && to_integer(words.next()) &&
         to_integer(words.next());
}

Problem read_problem(const TextFile& text) {
  Problem problem;
  Lines head = text.head();
  head.for_each(text.label(), [&](std::string_view line) {
    Words words(line);
    const std::string kind = lowercase(words.next());
    if (kind.empty() || kind.starts_with('c')) return true;
    if (kind != "p") throw BadLine("expected the problem line, such as 'p sp NODES ARCS'");
    const std::string type = lowercase(words.next());
    problem.has_arcs = type == "sp" || type == "max";
    problem.nodes = words.integer("node count", 0);
    problem.edges =
        words.integer("edge count", 0, std::numeric_limits<int64_t>::max() / 2);  // some add a known optimum
    problem.first_row = head.number;
    return false;
  });
  if (problem.first_row == 0) throw InputError("{} has no DIMACS problem line", text.label());
  return problem;
}

Graph read_dimacs(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const TextFile text(comm, file);
  const Problem problem = read_problem(text);
  require_graph_fits(comm, {static_cast<double>(problem.nodes), static_cast<double>(problem.edges)},
                     text.label());
  const std::string_view tag = problem.has_arcs ? "a" : "e";
  EdgeList edges =
      EdgeList::join(text.parse<EdgeList>(problem.first_row, [&](EdgeList& list, std::string_view line) {
        Words words(line);
        const std::string_view kind = words.next();
        if (kind.empty() || kind.starts_with('c') || kind == "n") return;
        if (kind != tag) throw BadLine("expected a line that starts with '{}', not {}", tag, in_quotes(kind));
        const int64_t source = words.integer("node", 1, problem.nodes);
        list.add(source - 1, words.integer("node", 1, problem.nodes) - 1);
        if (problem.has_arcs || !words.empty()) list.weights.push_back(words.real("weight"));
        words.expect_end();
      }));
  const auto found = static_cast<int64_t>(comm.sum(edges.size()));
  const auto weights = static_cast<int64_t>(comm.sum(edges.weights.size()));
  if (weights != 0 && weights != found) {
    throw InputError("{}: only {} of its {} edges have a weight", text.label(), weights, found);
  }
  edges.weighted = weights > 0;
  // Colouring instances that list each edge twice count it once or twice, as their maker chose.
  const bool listed_twice = !problem.has_arcs && found == 2 * problem.edges && edges.fold_if_symmetric(comm);
  if (!listed_twice) require_declared_count(text.label(), "edges", problem.edges, found);
  return finish_graph(comm, std::move(edges), NodeNames(problem.nodes, 1),
                      problem.has_arcs ? Declared::if_asymmetric : Declared::undirected, options);
}

const Register<GraphFormat> dimacs_format({"dimacs",
                                           "DIMACS shortest-path and colouring instances",
                                           {".gr", ".col", ".clq", ".dimacs"},
                                           is_dimacs,
                                           read_dimacs,
                                           nullptr});

}  // namespace
}  // namespace lockstep
