#include "support/helpers.hpp"

#include <filesystem>
#include <fstream>

#include "partitions/formats/named_edges.hpp"
#include "partitions/generators/generator.hpp"

namespace lockstep::test {

namespace fs = std::filesystem;

Folder::Folder() : root_(fs::temp_directory_path() / "lockstep-test-XXXXXX") {
  if (world().is_root()) root_ = mkdtemp(root_.data());
  world().broadcast(root_);
}

Folder::~Folder() {
  world().barrier();
  std::error_code ignored;
  if (world().is_root()) fs::remove_all(root_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& content) const {
  world().barrier();
  world().on_root([&] {
    fs::create_directories(fs::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
  });
  return path(name);
}

std::string Folder::read(const std::string& name) const {
  std::ifstream file(path(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string describe(const Graph& graph) {
  const NamesInView name_of(graph);
  std::string links;
  for_each_link(graph, [&](GlobalId source, GlobalId target, double weight) {
    links += fmt::format("{}{}{}{} ", name_of(source), graph.facts.directed ? '>' : '-', name_of(target),
                         graph.facts.weighted ? fmt::format(":{}", weight) : "");
  });
  std::string isolated;
  for (size_t row = 0; row < graph.nodes.count(); ++row) {
    if (graph.ports.degree(row) == 0) isolated += fmt::format("{} ", name_of(graph.id(row)));
  }
  links = graph.comm.gather_everywhere(links);
  return std::string(trimmed(links + graph.comm.gather_everywhere(isolated)));
}

Share share_of(const Communicator& comm, const std::string& spec, const std::string& partitioner,
               bool directed, uint64_t seed) {
  Graph graph = generate_graph(comm, spec, seed, directed);
  return partition_and_distribute(graph, {partitioner});
}

Graph graph_of(const Communicator& comm, int64_t nodes, const std::vector<int64_t>& ends,
               const std::vector<double>& weights, bool directed) {
  EdgeList edges{.weighted = !weights.empty(), .directed = directed};
  if (comm.is_root()) {
    append(edges.ends, ends);
    append(edges.weights, weights);
  }
  return build_graph(comm, std::move(edges), NodeNames(nodes, 0));
}

std::string error_of(const std::function<void()>& work, int status) {
  try {
    work();
  } catch (const Error& error) {
    return error.status() == status ? error.what() : fmt::format("an error of status {}", error.status());
  }
  return "no error";
}

Threads::Threads(int count) : before_(thread_count()) { configure_threads(count, 1); }
Threads::~Threads() { configure_threads(before_, 1); }

}  // namespace lockstep::test
