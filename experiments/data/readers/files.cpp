#include "experiments/data/readers/files.hpp"

#include "experiments/data/readers/keyed_tables.hpp"
#include "partitions/formats/unsupported_formats.hpp"

namespace lockstep {
namespace {

/// How surely a file's name marks a graph: 0 not at all, 1 for JSON and NumPy, 2 for tables, 3 otherwise.
int get_graph_priority(const InputFile& file) {
  const std::string name = file.plain_name();
  const bool is_companion = name.starts_with("readme") || name.starts_with("licen") || name.ends_with(".v") ||
                            name.ends_with(".properties") || name.ends_with("_coord.mtx") ||
                            name.ends_with("_b.mtx") || name.ends_with("_x.mtx");
  const GraphFormat* const format = format_by_name(file);
  if (is_companion || format == nullptr) return 0;
  if (format->name == "node-link" || format->name == "numpy" || format->name == "scipy-npz") return 1;
  return format->name == "edge-list" ? 2 : 3;
}

/// The graph in a directory or an archive that may also hold a README and other files.
InputFile select_graph_file(const std::vector<InputFile>& files, const std::string& source) {
  if (files.size() == 1) return files.front();
  if (std::ranges::contains(files, "format.npy", &InputFile::member)) return {files.front().path};  // SciPy
  int max_priority = 0;
  for (const InputFile& file : files) max_priority = std::max(max_priority, get_graph_priority(file));
  if (max_priority < 3) refuse_unsupported_format({source});
  if (max_priority == 0) {
    for (const InputFile& file : files) refuse_unsupported_format(file);
    throw InputError("{} holds no data set or graph of a known format; `lockstep list` names them", source);
  }
  constexpr size_t max_listed_count = 8;
  std::vector<std::string> names;
  const InputFile* graph = nullptr;
  for (const InputFile& file : files) {
    if (get_graph_priority(file) < max_priority) continue;
    graph = &file;
    if (names.size() < max_listed_count) names.push_back(file.member.empty() ? file.path : file.member);
  }
  if (names.size() == 1) return *graph;
  throw InputError("{} is not one data set, and holds several graphs; name one of {}", source, joined(names));
}

const DataLayout* layout_of(const std::vector<InputFile>& files, const std::string& format) {
  for (const auto& [name, layout] : Registry<DataLayout>::entries()) {
    if (format.empty() ? layout.recognises(files) : name == format) return &layout;
  }
  return nullptr;
}

}  // namespace

Dataset read_dataset(const DataRequest& request) {
  std::vector<InputFile> files;
  request.comm.together([&] {
    files = list_files(request.source);
    if (files.size() == 1 && files[0].member.empty())
      files = list_files(std::string(files[0].path));  // an archive in a folder
  });
  const bool names_tables = !request.features_file.empty() || !request.labels_file.empty();
  const DataLayout* const layout = names_tables ? nullptr : layout_of(files, request.read.format);
  if (!request.split_name.empty() && (layout == nullptr || !layout->names_splits))
    throw InputError("{} has no splits for --split to choose from", request.source);
  if (layout != nullptr) return layout->read(request, files);
  const InputFile graph = select_graph_file(files, request.source);
  const auto given = [](const std::string& path) {
    return path.empty() ? std::nullopt : std::optional(InputFile{path});
  };
  return read_keyed_tables(request, {graph, given(request.features_file), given(request.labels_file)});
}

std::optional<InputFile> file_ending(const std::vector<InputFile>& files, const std::string& ending) {
  std::optional<InputFile> found;
  for (const InputFile& file : files) {
    if (!("/" + file.plain_path()).ends_with(ending)) continue;
    // A file may lie beside its own compressed copy.
    if (found && found->plain_path() != file.plain_path()) {
      throw InputError("both {} and {} could be meant; name the folder of one data set", found->label(),
                       file.label());
    }
    if (!found) found = file;
  }
  return found;
}

InputFile required_file(const std::vector<InputFile>& files, const std::string& ending) {
  if (const auto found = file_ending(files, ending)) return *found;
  throw InputError("the data set has no file *{}{}", ending,
                   files.empty() ? "" : " beside " + files.front().label());
}

void require_rows(const InputFile& file, const Ranges& rows, int64_t wanted, std::string_view of_what) {
  if (rows.total() != wanted)
    throw InputError("{} has {} rows, but there are {} {}", file.label(), rows.total(), wanted, of_what);
}

Table<Role> split_from_lists(const Communicator& comm, int64_t examples,
                             const std::array<Array<int64_t>, 3>& lists, const std::string& label) {
  const Ranges rows = Ranges::even(comm, examples);
  Table<Role> split{rows, 1, Array<Role>(rows.count(), Role::none)};
  for (const Role role : {Role::train, Role::valid, Role::test}) {
    const Array<int64_t>& list = lists.at(static_cast<size_t>(role) - 1);
    Shuffle shuffle(comm, list.size(), [&](size_t i) { return rows.owner(list[i]); });
    const Array<int64_t> chosen = shuffle.send([&](size_t i) { return list[i]; });
    comm.together([&] {
      for (const int64_t example : chosen) {
        const Role before = std::exchange(*split.row(example), role);
        if (before != Role::none && before != role)
          throw InputError("{}: example {} is in two parts of the split", label, example);
      }
    });
  }
  return split;
}

}  // namespace lockstep
