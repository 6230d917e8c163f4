#pragma once

#include <optional>
#include <string>
#include <vector>

#include "partitions/graph/graph.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/io/text_file.hpp"
#include "partitions/support/registry.hpp"

namespace lockstep {

/// What a file says of its edges. `if_asymmetric`: it lists arcs, which make an undirected graph if each
/// has its reverse.
enum class Declared { nothing, undirected, directed, if_asymmetric };

/// The user's word on how to read a file.
struct ReadOptions {
  std::string format = {};
  bool directed = false;
  bool undirected = false;
  std::optional<bool> header = {};
  std::vector<std::string> columns = {};  // SOURCE,TARGET[,WEIGHT] or WEIGHT, by name or 1-based index
  bool text_names = false;
};

/// Collective: builds the graph, directed or not as the file and the options decide.
Graph finish_graph(const Communicator& comm, EdgeList edges, NodeNames names, Declared declared,
                   const ReadOptions& options);

struct GraphFormat {
  static constexpr const char* kind = "format";
  std::string name;
  std::string summary;
  std::vector<std::string> suffixes;
  /// Whether a file that begins so is in this format, whatever its name. May be null.
  bool (*recognises)(std::string_view beginning);
  /// Both are collective. `write` may be null.
  Graph (*read)(const Communicator&, const InputFile&, const ReadOptions&);
  void (*write)(const Graph&, const std::string& path);
  /// Whether edges have named attributes or columns, among which `ReadOptions::columns` selects.
  bool has_attributes = false;
};

/// The format that a file's name stands for, or null.
const GraphFormat* format_by_name(const InputFile& file);

/// The `requested` format, or else the one that the file's name and content show.
const GraphFormat& choose_format(const InputFile& file, const std::string& requested);

/// Collective.
Graph read_graph(const Communicator& comm, const InputFile& file, const ReadOptions& options);
/// The format to write `path` in: `format`, or if that is empty the one its name stands for.
const GraphFormat& output_format(const std::string& path, std::string_view format);

/// Refuses a file whose header promises another count than it delivers.
void require_declared_count(const std::string& label, std::string_view what, int64_t declared, int64_t found);

/// The first line that is neither blank nor starts with one of `comment_marks`.
std::string_view first_content_line(std::string_view text, std::string_view comment_marks);

}  // namespace lockstep
