#include "partitions/partitioners/partition_file.hpp"

#include "partitions/io/output_file.hpp"
#include "partitions/io/text_file.hpp"

namespace lockstep {
namespace {

constexpr std::string_view partition_magic = "%lockstep-partition";
constexpr int partition_version = 1;

std::string fingerprint_text(const Graph& graph) { return fmt::format("{:016x}", graph.fingerprint()); }

/// Returns the line at which the parts start.
int64_t check_header(const TextFile& text, const Graph& graph, int parts) {
  const std::string fingerprint = fingerprint_text(graph);
  int64_t first_row = 1;
  text.head().for_each(text.label(), [&](std::string_view line) {
    Words words(line);
    if (words.next() != partition_magic) return false;
    const int64_t found = words.integer("format version", 1);
    if (found != partition_version)
      throw BadLine("format version {}, and this lockstep reads version {}", found, partition_version);
    const int64_t saved_parts = words.integer("part count", 1);
    if (words.next() != fingerprint) throw BadLine("this partition was made for another graph");
    if (saved_parts != parts)
      throw BadLine("this partition has {} parts, and {} are needed", saved_parts, parts);
    first_row = 2;
    return false;
  });
  return first_row;
}

}  // namespace

void write_partition(const Graph& graph, int parts, const Array<int>& part_of, const std::string& path) {
  std::string rows;
  for (const int part : part_of) rows.append(std::to_string(part)).push_back('\n');
  write_file(graph.comm, path,
             fmt::format("{} {} {} {}\n", partition_magic, partition_version, parts, fingerprint_text(graph)),
             rows);
}

Array<int> read_partition(const Graph& graph, int parts, const std::string& path) {
  const TextFile text(graph.comm, {path});
  const int64_t first_row = check_header(text, graph, parts);
  const auto table = Table<int>::of_parts(
      graph.comm, 1,
      concatenate(text.parse<Array<int>>(first_row, [&](Array<int>& found, std::string_view line) {
        Words words(line);
        if (words.empty()) return;
        found.push_back(static_cast<int>(words.integer("part", 0, parts - 1)));
        words.expect_end();
      })));
  if (table.rows.total() != graph.facts.nodes) {
    throw InputError(
        "{} gives the parts of {} nodes, but the graph has {}; it is truncated or of another graph", path,
        table.rows.total(), graph.facts.nodes);
  }
  const int64_t used =
      graph.comm.max<int64_t>(table.values.empty() ? 0 : *std::ranges::max_element(table.values)) + 1;
  if (first_row == 1 && used < parts && graph.facts.nodes >= parts) {
    throw InputError("{} has {} parts, and {} are needed", path, used, parts);
  }
  return table.recut(graph.comm, graph.nodes).values;
}

}  // namespace lockstep
