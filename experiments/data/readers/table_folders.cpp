// Folders of tables that are keyed by node name: a user's own CSV files, and the LINQS layout, which has one
// table for features and label.
#include "experiments/data/readers/files.hpp"
#include "experiments/data/readers/keyed_tables.hpp"

namespace lockstep {
namespace {

/// The one table whose name holds one of the words.
std::optional<InputFile> table_named(const std::vector<InputFile>& files,
                                     std::initializer_list<std::string_view> words, bool may_name_edges) {
  std::vector<InputFile> found;
  for (const InputFile& file : files) {
    const std::string name = file.plain_name();
    const auto holds = [&](std::string_view word) { return name.contains(word); };
    const bool is_table = name.ends_with(".csv") || name.ends_with(".tsv") || name.ends_with(".txt");
    const bool is_split_list = parse_split_name(name.substr(0, name.rfind('.'))).has_value();
    if (is_table && !is_split_list && std::ranges::any_of(words, holds) && (may_name_edges || !holds("edge")))
      found.push_back(file);
  }
  if (found.size() > 1 && !may_name_edges) {
    throw InputError("both {} and {} could be meant; name the files with --features and --labels",
                     found[0].label(), found[1].label());
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

std::optional<KeyedFiles> find_own_files(const std::vector<InputFile>& files) {
  const auto edges = table_named(files, {"edge", "links"}, true);
  if (!edges) return std::nullopt;
  const auto labels = table_named(files, {"label", "target", "class"}, false);
  auto features = table_named(files, {"feat", "attr"}, false);
  if (!features) features = table_named(files, {"nodes."}, false);
  return labels || features ? std::optional(KeyedFiles{*edges, features, labels}) : std::nullopt;
}

Dataset read_table_directory(const DataRequest& request, const std::vector<InputFile>& files) {
  std::optional<KeyedFiles> tables = find_own_files(files);
  if (!tables) throw InputError("{} needs one table of edges, and one of features or labels", request.source);
  std::vector<InputFile> others;
  std::ranges::copy_if(files, std::back_inserter(others), [&](const InputFile& file) {
    const auto is_same = [&](const std::optional<InputFile>& table) {
      return table && table->label() == file.label();
    };
    return !is_same(tables->edges) && !is_same(tables->features) && !is_same(tables->labels);
  });
  tables->split_lists = find_split_files(others, {".csv", ".tsv", ".txt"});
  if (!tables->split_lists.front()) {
    tables->split_table = table_named(others, {"split", "mask"}, false);
    if (const auto nodes = table_named(others, {"nodes."}, false)) {
      std::string first_line;
      request.comm.together([&] { first_line = Lines{first_bytes(*nodes, 4096)}.next(); });
      if (first_line.find_first_of(",;\t") != std::string::npos) {
        throw InputError(
            "both {} and {} have values by node; merge them, or name the files with --features and --labels",
            nodes->label(), (tables->features ? tables->features : tables->labels)->label());
      }
    }
  }
  return read_keyed_tables(request, *tables);
}

const Register<DataLayout> own_tables({"tables",
                                       "your own CSV files, with edge, feature and label in their names",
                                       [](const std::vector<InputFile>& files) {
                                         return !file_ending(files, "_graph_indicator.txt") &&
                                                find_own_files(files);
                                       },
                                       read_table_directory});

const Register<DataLayout> linqs(
    {"linqs", "LINQS folders: NAME.cites and NAME.content",
     [](const std::vector<InputFile>& files) { return file_ending(files, ".content").has_value(); },
     [](const DataRequest& request, const std::vector<InputFile>& files) {
       DataRequest adjusted = request;
       adjusted.read = {.directed = request.read.directed,
                        .header = false,
                        .columns = {"2", "1"},
                        .text_names = true};  // cited, citing
       return read_keyed_tables(
           adjusted, {required_file(files, ".cites"), required_file(files, ".content"), std::nullopt, true});
     }});

}  // namespace
}  // namespace lockstep
