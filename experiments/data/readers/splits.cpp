#include "experiments/data/readers/splits.hpp"

#include "experiments/data/readers/files.hpp"
#include "experiments/data/readers/text_table.hpp"
#include "experiments/data/unicode.hpp"
#include "partitions/io/number_table.hpp"

namespace lockstep {
namespace {

std::optional<Role> parse_file_role(const InputFile& file, const std::vector<std::string>& suffixes) {
  const std::string name = file.plain_name();
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos || !std::ranges::contains(suffixes, name.substr(dot))) return std::nullopt;
  return parse_split_name(name.substr(0, dot));
}

}  // namespace

std::optional<Role> parse_role(std::string_view cell) {
  static const std::map<std::string, Role> roles{
      {"train", Role::train},      {"training", Role::train}, {"val", Role::valid}, {"valid", Role::valid},
      {"validation", Role::valid}, {"dev", Role::valid},      {"test", Role::test}, {"testing", Role::test}};
  const std::string word = fold_case(cell);
  if (const auto role = roles.find(word); role != roles.end()) return role->second;
  return is_missing_value(word) ? std::optional(Role::none) : std::nullopt;
}

std::optional<Role> parse_split_name(std::string_view name) {
  static constexpr auto affixes = std::to_array<std::string_view>(
      {"id", "ids", "idx", "index", "indices", "is", "mask", "masks", "node", "nodes", "set", "split"});
  std::string text = fold_case(name);
  std::ranges::replace_if(text, [](char c) { return c == '-' || c == ' ' || c == '.'; }, '_');
  std::vector<std::string> words = split(text, '_');
  std::erase_if(words, [](const std::string& word) { return std::ranges::contains(affixes, word); });
  const std::optional<Role> role = words.size() == 1 ? parse_role(words.front()) : std::nullopt;
  return role == Role::none ? std::nullopt : role;
}

SplitFiles find_split_files(const std::vector<InputFile>& files, const std::vector<std::string>& suffixes) {
  SplitFiles parts;
  for (const InputFile& file : files) {
    const std::optional<Role> role = parse_file_role(file, suffixes);
    if (!role) continue;
    std::optional<InputFile>& part = parts.at(get_role_index(*role));
    if (part && part->plain_path() != file.plain_path())
      throw InputError("{} and {} give the same part of the split; keep one", part->label(), file.label());
    if (!part) part = file;
  }
  for (const std::optional<InputFile>& part : parts) {
    if (part && !parts.front()) throw InputError("{} has no training set beside it", part->label());
  }
  return parts;
}

Table<Role> read_split_directory(const DataRequest& request, const std::vector<InputFile>& files,
                                 int64_t example_count) {
  const std::vector<std::string> suffixes{".csv", ".txt"};
  std::map<std::string, std::vector<InputFile>> directories;
  for (const InputFile& file : files) {
    if (!parse_file_role(file, suffixes)) continue;
    const std::vector<std::string> components = split("./" + file.plain_path(), '/');
    directories[components.at(components.size() - 2)].push_back(file);
  }
  if (directories.empty() && request.split_name.empty()) {
    if (const auto unread =
            std::ranges::find_if(files,
                                 [](const InputFile& file) {
                                   return parse_file_role(file, {".pt", ".npy", ".npz", ".pkl"}).has_value();
                                 });
        unread != files.end())
      throw InputError("{}: save each part of the split as a .csv file with one index per line",
                       unread->label());
    return {};
  }
  std::vector<std::string> names;
  names.reserve(directories.size());
  for (const auto& directory : directories) names.push_back(directory.first);
  const std::string name =
      names.size() == 1 && request.split_name.empty() ? names.front() : lowercase(request.split_name);
  if (!directories.contains(name))
    throw InputError("{}: --split must name one of its splits; {}", request.source, suggest(name, names));
  const SplitFiles parts = find_split_files(directories[name], suffixes);
  std::array<Array<int64_t>, 3> lists;
  for (size_t part = 0; part < parts.size(); ++part) {
    if (!parts.at(part)) continue;
    lists.at(part) =
        read_number_table<int64_t>(request.comm, *parts.at(part),
                                   {.what = "index", .least = 0, .most = example_count - 1, .width = 1})
            .values;
  }
  return split_from_lists(request.comm, example_count, lists, request.source);
}

}  // namespace lockstep
