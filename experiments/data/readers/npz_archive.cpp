#include "experiments/data/readers/npz_archive.hpp"

#include "experiments/data/readers/files.hpp"
#include "partitions/io/npy.hpp"

namespace lockstep {
namespace {

std::string get_array_name(const InputFile& file) {
  const std::string name = file.plain_name();
  return name.substr(0, name.rfind('.'));
}

/// Arrays that describe the data set, and that PyTorch Geometric's models do not read either.
bool is_metadata_array(const std::string& name) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"allow_pickle", "metadata", "n_id", "name", "names", "node_id", "node_ids", "num_classes", "num_edges",
       "num_features", "pos", "stopping_mask"});
  return name.ends_with("_names") || name.starts_with("idx_to_") || std::ranges::contains(names, name);
}

/// One set of one or more splits: a row per node or per index, and a column per split.
struct SplitArray {
  Table<int64_t> table;
  bool is_mask = false;

  SplitArray(const Communicator& comm, const InputFile& file, int64_t node_count)
      : table(read_npy<int64_t>(comm, file)) {
    const auto width = static_cast<int64_t>(table.width);
    const bool is_binary =
        !comm.any(std::ranges::any_of(table.values, [](int64_t value) { return value != 0 && value != 1; }));
    const bool is_named_mask = get_array_name(file).contains("mask");
    is_mask = is_named_mask ||
              (is_binary && node_count > 2 && (table.rows.total() == node_count || width == node_count));
    const bool has_row_per_split = is_mask ? table.rows.total() != node_count && width == node_count
                                           : table.rows.total() < width && width > 1;
    if (has_row_per_split) table = read_npy<int64_t>(comm, file, 1);
    if (is_mask) {
      require_rows(file, table.rows, node_count, "nodes");
      if (!is_binary) throw InputError("{} is a mask, but has values other than 0 and 1", file.label());
    } else {
      require_indices_below(comm, table.values, node_count, file);
    }
  }

  Array<int64_t> get_nodes(size_t split_index) const {
    Array<int64_t> nodes;
    for (int64_t row = table.rows.begin(); row < table.rows.end() && !table.empty(); ++row) {
      const int64_t value = table.row(row)[table.width == 1 ? 0 : split_index];
      if (!is_mask || value != 0) nodes.push_back(is_mask ? row : value);
    }
    return nodes;
  }
};

}  // namespace

NpzArchive::NpzArchive(const std::vector<InputFile>& files) {
  std::ranges::copy_if(files, std::back_inserter(arrays_),
                       [](const InputFile& file) { return file.plain_name().ends_with(".npy"); });
}

std::optional<InputFile> NpzArchive::take_array(const std::vector<std::string>& names) {
  std::optional<InputFile> taken;
  for (const std::string& name : names) {
    const std::optional<InputFile> file = file_ending(arrays_, "/" + name + ".npy");
    if (!file) continue;
    if (taken) throw InputError("{} and {} have the same meaning; keep one", taken->label(), file->label());
    taken = file;
    std::erase_if(arrays_, [&](const InputFile& array) { return get_array_name(array) == name; });
  }
  return taken;
}

InputFile NpzArchive::take_required_array(const std::string& name) {
  required_file(arrays_, "/" + name + ".npy");
  return *take_array({name});
}

SplitFiles NpzArchive::take_split() {
  SplitFiles files = find_split_files(arrays_, {".npy"});
  std::erase_if(arrays_,
                [](const InputFile& array) { return parse_split_name(get_array_name(array)).has_value(); });
  return files;
}

void NpzArchive::require_all_taken() const {
  for (const InputFile& array : arrays_) {
    // A directory may also hold unrelated files, such as predictions.
    if (array.member.empty() || is_metadata_array(get_array_name(array))) continue;
    throw InputError(
        "{}: the array {} is not supported; remove it, or save it as x, y, edge_weight, edge_attr, "
        "edge_type, "
        "train_mask, val_mask or test_mask",
        array.path, in_quotes(get_array_name(array)));
  }
}

void require_indices_below(const Communicator& comm, const Array<int64_t>& indices, int64_t count,
                           const InputFile& file) {
  comm.together([&] {
    for (const int64_t index : indices) {
      if (index < 0 || index >= count)
        throw InputError("{}: the index {} is out of the range 0..{}", file.label(), index, count - 1);
    }
  });
}

void read_npz_split(const DataRequest& request, const SplitFiles& files, int64_t node_count, Dataset& data) {
  if (!files.front()) {
    if (request.split_name.empty()) return;
    throw InputError("{} has no splits for --split to choose from", request.source);
  }
  std::array<std::optional<SplitArray>, 3> arrays;
  size_t split_count = 1;
  for (size_t part = 0; part < arrays.size(); ++part) {
    if (!files.at(part)) continue;
    // An array with one column is shared by all splits.
    const size_t width = arrays.at(part).emplace(request.comm, *files.at(part), node_count).table.width;
    if (width > 1 && split_count > 1 && width != split_count)
      throw InputError("{} has {} splits, expected {}", files.at(part)->label(), width, split_count);
    split_count = std::max(split_count, width);
  }
  if (split_count > 1 && request.split_name.empty()) {
    data.unselected_split_count = static_cast<int64_t>(split_count);
    return;
  }
  const Settings selection{{"split", request.split_name.empty() ? "0" : request.split_name}};
  const int64_t split_index = selection.integer("split", 0, static_cast<int64_t>(split_count) - 1);
  std::array<Array<int64_t>, 3> lists;
  for (size_t part = 0; part < arrays.size(); ++part) {
    if (arrays.at(part)) lists.at(part) = arrays.at(part)->get_nodes(split_index);
  }
  data.split = split_from_lists(request.comm, node_count, lists, request.source);
}

}  // namespace lockstep
