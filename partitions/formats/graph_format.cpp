#include "partitions/formats/graph_format.hpp"

#include "partitions/formats/unsupported_formats.hpp"

namespace lockstep {

const GraphFormat& choose_format(const InputFile& file, const std::string& requested) {
  if (!requested.empty()) return Registry<GraphFormat>::get(requested);
  const std::string beginning = first_bytes(file, size_t{1} << 16);
  const GraphFormat* const named = format_by_name(file);
  // The suffixes of these two formats (.txt, .csv, .net) are used for other content too.
  const bool is_suffix_decisive = named != nullptr && named->name != "edge-list" && named->name != "pajek";
  if (!is_suffix_decisive || named->name == "adjacency-list")
    refuse_unsupported_format(file, without_byte_order_mark(beginning));
  if (is_suffix_decisive) return *named;
  for (const auto& [name, format] : Registry<GraphFormat>::entries()) {
    if (format.recognises != nullptr && format.recognises(without_byte_order_mark(beginning))) return format;
  }
  return Registry<GraphFormat>::get("edge-list");
}

Graph finish_graph(const Communicator& comm, EdgeList edges, NodeNames names, Declared declared,
                   const ReadOptions& options) {
  edges.directed = declared == Declared::nothing ? options.directed : declared != Declared::undirected;
  if (declared == Declared::if_asymmetric && !options.directed)
    edges.directed = !edges.fold_if_symmetric(comm);
  if (options.undirected) edges.directed = false;
  return build_graph(comm, std::move(edges), std::move(names));
}

const GraphFormat* format_by_name(const InputFile& file) {
  const std::string name = file.plain_name();
  for (const auto& entry : Registry<GraphFormat>::entries()) {
    for (const std::string& suffix : entry.second.suffixes) {
      if (name.ends_with(suffix)) return &entry.second;
    }
  }
  return name.starts_with("out.") ? &Registry<GraphFormat>::get("edge-list") : nullptr;  // KONECT's naming
}

Graph read_graph(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  const GraphFormat* format = nullptr;
  comm.together([&] { format = &choose_format(file, options.format); });
  if (!options.columns.empty() && !format->has_attributes) {
    throw InputError(
        "--columns is for tables and formats with edge attributes, but {} is read as {}; see --format",
        file.label(), format->name);
  }
  return format->read(comm, file, options);
}

const GraphFormat& output_format(const std::string& path, std::string_view format) {
  const std::string suffix = get_suffix(path);
  const GraphFormat* const named = format_by_name({"graph" + suffix});  // the prefix "out." is no suffix
  const GraphFormat* const chosen = format.empty() ? named : &Registry<GraphFormat>::get(format);
  if (named != nullptr && named != chosen && suffix != ".txt") {
    throw InputError("cannot write {} as {}: the suffix {} means {}", path, format, suffix, named->name);
  }
  if (chosen != nullptr && chosen->write != nullptr) return *chosen;
  std::vector<std::string> writable;
  for (const auto& [name, entry] : Registry<GraphFormat>::entries()) {
    if (entry.write != nullptr) writable.push_back(fmt::format("{} ({})", name, entry.suffixes.front()));
  }
  throw InputError("cannot write {}: its suffix or --output-format must name one of {}", path,
                   joined(writable));
}

void require_declared_count(const std::string& label, std::string_view what, int64_t declared,
                            int64_t found) {
  if (declared == found) return;
  throw InputError("{} declares {} {} but holds {}{}", label, declared, what, found,
                   found < declared ? "; is it truncated?" : "");
}

std::string_view first_content_line(std::string_view text, std::string_view comment_marks) {
  for (Lines lines{text}; !lines.empty();) {
    const std::string_view line = trimmed(lines.next());
    if (!line.empty() && !comment_marks.contains(line[0])) return line;
  }
  return {};
}

}  // namespace lockstep
