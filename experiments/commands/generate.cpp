#include "experiments/cli/command.hpp"

namespace lockstep {
namespace {

Json generate_graph_file(Invocation& invocation) {
  const std::string& path = invocation.settings.text("output");
  const GraphFormat& format = output_format(path, invocation.settings.text_or("output-format", ""));
  const Graph graph = invocation.load("graph", true).graph;
  format.write(graph, path);
  return {{"nodes", graph.facts.nodes},
          {"edges", graph.facts.links},
          {"directed", graph.facts.directed},
          {"format", format.name},
          {"output", path}};
}

const Register<Command> generate_command(
    {"generate",
     "Write a generated graph, or convert one between formats",
     "lockstep generate rmat:scale=16,degree=16 --output rmat.lsg",
     {"graph", "GRAPH", "a generator, a file or a folder"},
     with_reading_options({make_output_file_option("output", "", "where to write; add .gz to compress"),
                           {"output-format", "NAME", "if the file's suffix does not tell"}}),
     generate_graph_file});

}  // namespace
}  // namespace lockstep
