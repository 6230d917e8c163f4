#pragma once

#include "partitions/formats/graph_format.hpp"
#include "support/helpers.hpp"

namespace lockstep::test {

/// Collective: the `describe` text of the graph at `path`, or the message of its InputError. A graph with
/// unresolved weights ends in " ! " and its `weight_error`.
inline std::string describe_path(const std::string& path, const ReadOptions& options = {}) {
  try {
    const Graph graph = read_graph(world(), {path}, options);
    return describe(graph) + (graph.weight_error.empty() ? "" : " ! " + graph.weight_error);
  } catch (const Error& error) {
    return fmt::format("status {}: {}", error.status(), error.what());
  }
}

/// Collective: the same for a temporary file with that name and content.
inline std::string describe_file(const std::string& name, const std::string& content,
                                 const ReadOptions& options = {}) {
  const Folder directory;
  return describe_path(directory.write(name, content), options);
}

/// Matches the result of `describe_file` for an input error that contains `text`.
inline testing::Matcher<std::string> is_refusal(const std::string& text) {
  return testing::AllOf(testing::StartsWith("status 2: "), HasSubstr(text));
}

/// Matches an unweighted `graph` whose `weight_error` names `attributes`.
inline testing::Matcher<std::string> has_unresolved_weights(const std::string& graph,
                                                            const std::string& attributes) {
  return testing::AllOf(testing::StartsWith(graph + " ! "),
                        HasSubstr("'" + attributes + "'; pass --columns"));
}

}  // namespace lockstep::test
