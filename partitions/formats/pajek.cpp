// Pajek networks: "*Vertices n" with optional lines "number label ...", then any of the sections *Edges,
// *Arcs, *Edgeslist, *Arcslist and *Matrix. Drawing attributes after a label or a weight are ignored.
#include "partitions/formats/graph_document.hpp"
#include "partitions/io/cells.hpp"

namespace lockstep {
namespace {

class PajekParser {
 public:
  explicit PajekParser(GraphDocument& document) : document_(document) {}

  void parse(std::string_view text) {
    Lines lines{.text = text, .terminator = text.contains('\n') ? '\n' : '\r'};
    lines.for_each(document_.get_label(), [&](std::string_view line) { parse_line(trimmed(line)); });
    if (!vertex_count_) throw InputError("{} has no line '*Vertices COUNT'", document_.get_label());
    require_complete_matrix();
    for (size_t index = 0; index < labels_.size(); ++index) {
      const std::string number = std::to_string(index + 1);
      document_.add_node(number, labels_[index].empty() ? number : labels_[index]);
    }
  }

 private:
  void parse_line(std::string_view line) {
    if (line.empty() || line.starts_with('%') || line.starts_with('#')) return;
    Words words(line);
    if (line.starts_with('*')) {
      start_section(words);
    } else if (!vertex_count_) {
      throw BadLine("expected '*Vertices COUNT' before {}", in_quotes(line));
    } else if (section_ == "*vertices") {
      std::string& label = labels_[parse_vertex(words) - 1];
      if (!label.empty()) throw BadLine("the vertex of {} is declared twice", in_quotes(line));
      const auto& cells = splitter_.split(line, blanks);
      if (cells.size() > 1) label = cells[1];
    } else if (section_ == "*matrix") {
      parse_matrix_row(words);
    } else if (const int64_t source = parse_vertex(words); section_.ends_with("list")) {
      while (!words.empty()) add_edge(source, parse_vertex(words));
    } else {
      add_edge(source, parse_vertex(words));
      // The weight is optional. Drawing attributes come in pairs of a word and its value.
      const std::string_view weight = words.next();
      if (!weight.empty() && (looks_numeric(weight) || words.empty()))
        document_.set_attribute("weight", weight);
    }
  }

  void start_section(Words& words) {
    require_complete_matrix();
    const std::string name = lowercase(words.next());
    if (name == "*network" && !vertex_count_) return;
    if (name == "*vertices" && !vertex_count_) {
      vertex_count_ = words.integer("vertex count", 0);
      first_mode_count_ = words.empty() ? 0 : words.integer("size of the first mode", 0, *vertex_count_);
      words.expect_end();
      constexpr double bytes_per_vertex = 200;
      require_memory(bytes_per_vertex * static_cast<double>(*vertex_count_), document_.get_label());
      labels_.resize(*vertex_count_);
    } else if (!vertex_count_ || (name != "*edges" && name != "*arcs" && name != "*edgeslist" &&
                                  name != "*arcslist" && name != "*matrix")) {
      throw BadLine(
          "unexpected section {}; expected one *Vertices, then *Edges, *Arcs, their lists or *Matrix",
          in_quotes(name));
    }
    section_ = name;
    matrix_row_count_ = 0;
  }

  /// A two-mode matrix has a row for each vertex of the first mode and a column for each of the second.
  void parse_matrix_row(Words& words) {
    ++matrix_row_count_;
    for (int64_t column = first_mode_count_ + 1; column <= *vertex_count_; ++column) {
      const std::string_view cell = words.next();
      const double value = finite_number(cell, "matrix entry");
      if (value != 0) add_edge(matrix_row_count_, column);
      if (value != 0 && value != 1) document_.set_attribute("weight", cell);
    }
    words.expect_end();
  }

  void require_complete_matrix() const {
    if (section_ != "*matrix") return;
    require_declared_count(document_.get_label(), "matrix rows",
                           first_mode_count_ > 0 ? first_mode_count_ : *vertex_count_, matrix_row_count_);
  }

  int64_t parse_vertex(Words& words) const { return words.integer("vertex", 1, *vertex_count_); }

  void add_edge(int64_t source, int64_t target) {
    const bool is_directed =
        section_.starts_with("*arcs") || (section_ == "*matrix" && first_mode_count_ == 0);
    document_.add_edge(std::to_string(source), std::to_string(target), is_directed);
  }

  GraphDocument& document_;
  CellSplitter splitter_;
  std::string section_;
  std::optional<int64_t> vertex_count_;
  int64_t first_mode_count_ = 0;  // 0 unless the network is bipartite
  int64_t matrix_row_count_ = 0;
  std::vector<std::string> labels_;
};

bool is_pajek_beginning(std::string_view beginning) {
  for (Lines lines{beginning}; !lines.empty();) {
    const std::string_view word = Words(lines.next()).next();
    if (word.starts_with('*') && lowercase(word).starts_with("*vertices")) return true;
  }
  return false;
}

Graph read_pajek(const Communicator& comm, const InputFile& file, const ReadOptions& options) {
  return GraphDocument::read(comm, file, options, [](std::string_view text, GraphDocument& document) {
    PajekParser(document).parse(text);
  });
}

const Register<GraphFormat> pajek_format({.name = "pajek",
                                          .summary = "Pajek networks",
                                          .suffixes = {".net", ".paj", ".pajek"},
                                          .recognises = is_pajek_beginning,
                                          .read = read_pajek,
                                          .has_attributes = true});

}  // namespace
}  // namespace lockstep
