#include "partitions/formats/unsupported_formats.hpp"

#include <set>

#include "partitions/formats/graph_format.hpp"

namespace lockstep {
namespace {

/// "[strict] graph|digraph [NAME] {"
bool is_dot_beginning(std::string_view text) {
  const std::string_view line = first_content_line(text, "#/*");
  if (line.empty()) return false;
  text.remove_prefix(line.data() - text.data());
  const size_t brace = text.find('{');
  if (brace == std::string_view::npos || text.substr(brace + 1).find_first_of("'}") == 0) return false;
  const std::string declaration = lowercase(trimmed(text.substr(0, brace)));
  const std::string_view keyword = Words(declaration).next();
  return (keyword == "graph" || keyword == "digraph" || keyword == "strict") &&
         declaration.find_first_of("[\n") == std::string::npos;
}

bool is_dl_beginning(std::string_view text) {
  return lowercase(Words(text).next()) == "dl" && lowercase(text).contains("data:");
}

/// Lines "# NAME", each followed by that node's neighbours. Unlike a comment, some NAME is also a neighbour.
bool is_lgl_beginning(std::string_view text) {
  if (!text.starts_with("# ")) return false;
  std::set<std::string_view> sources;
  std::set<std::string_view> targets;
  for (Lines lines{text.substr(0, text.rfind('\n'))}; !lines.empty();) {
    Words words(lines.next());
    const std::string_view first = words.next();
    const std::string_view second = words.next();
    if (!words.empty()) return false;
    first == "#" ? sources.insert(second) : targets.insert(first);
  }
  return sources.size() >= 2 && std::ranges::any_of(sources, [&](std::string_view source) {
           return !source.empty() && targets.contains(source);
         });
}

/// Lines "NODE DEGREE", each followed by lines "NEIGHBOUR {attributes}".
bool is_multiline_adjacency_beginning(std::string_view text) {
  for (Lines lines{text}; !lines.empty();) {
    Words words(lines.next());
    const std::string_view node = words.next();
    const std::string_view second = words.next();
    if (node.empty() || node.starts_with('#') || (words.empty() && plain_integer(second))) continue;
    return second == "{}" || second.starts_with("{'");
  }
  return false;
}

/// Lines "ID LABEL" with consecutive ids, and then a line "#".
bool is_tgf_beginning(std::string_view text) {
  int64_t node_count = 0;
  const int64_t first_id = text.starts_with('0') ? 0 : 1;
  for (Lines lines{text}; !lines.empty(); ++node_count) {
    const std::string_view line = trimmed(lines.next());
    if (plain_integer(Words(line).next()) != first_id + node_count) return line == "#" && node_count >= 2;
  }
  return false;
}

bool is_other_xml_beginning(std::string_view text) {
  return trimmed(text).starts_with("<?xml") && !text.contains("<graphml") && !text.contains("<gexf");
}

struct UnsupportedFormat {
  std::string_view name;
  std::string_view remedy;
  std::string_view suffixes;  // separated by blanks
  std::string_view magic = {};
  bool (*matches_content)(std::string_view beginning) = nullptr;
};

constexpr std::string_view export_csv = "export the edges as CSV with the header source,target";
constexpr std::string_view export_graphml = "convert it to GraphML";

constexpr std::array unsupported_formats = std::to_array<UnsupportedFormat>({
    {"Parquet", export_csv, ".parquet .pq", "PAR1\x15"},
    {"Arrow (Feather)", export_csv, ".arrow .feather", "ARROW1"},
    {"HDF5", export_csv, ".h5 .hdf5", "\x89HDF"},
    {"MATLAB", "write the matrix in Matrix Market format", "", "MATLAB 5.0 MAT-file"},
    {"Excel or OpenDocument", export_csv, ".xlsx .xls .ods"},
    {"Python pickle", "write GraphML, or save PyTorch Geometric's arrays with numpy.savez",
     ".pkl .pickle .gpickle .pt .pth"},
    {"Graphviz DOT", "convert it to GML with Graphviz's gv2gml", ".dot .gv", "", is_dot_beginning},
    {"GDF", export_graphml, ".gdf", "nodedef>"},
    {"UCINET DL", export_graphml, ".dl", "", is_dl_beginning},
    {"LGL", export_graphml, ".lgl", "", is_lgl_beginning},
    {"LEDA", export_graphml, ".leda .gw", "LEDA.GRAPH"},
    {"Trivial Graph Format (TGF)", export_graphml, ".tgf", "", is_tgf_beginning},
    {"sparse6", "convert it to graph6 with nauty's copyg -g", ".s6 .sparse6", ">>sparse6<<"},
    {"digraph6", export_graphml, ".d6 .digraph6", ">>digraph6<<"},
    {"NetworkX multiline adjacency list", "write it with networkx.write_graphml", "", "",
     is_multiline_adjacency_beginning},
    {"XGMML or another XML", export_graphml, ".xgmml .gxl", "", is_other_xml_beginning},
    {"YAML", export_graphml, ".yaml .yml"},
});

}  // namespace

void refuse_unsupported_format(const InputFile& file, std::string_view beginning) {
  const std::string file_name = file.plain_name();
  for (const UnsupportedFormat& format : unsupported_formats) {
    bool matches = (!format.magic.empty() && beginning.starts_with(format.magic)) ||
                   (format.matches_content != nullptr && format.matches_content(beginning));
    for (Words suffixes(format.suffixes); !suffixes.empty();) matches |= file_name.ends_with(suffixes.next());
    if (matches)
      throw InputError("{} is in {} format, which is not supported; {}", file.label(), format.name,
                       format.remedy);
  }
}

}  // namespace lockstep
