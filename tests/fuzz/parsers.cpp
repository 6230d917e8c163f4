#include "fuzz/parsers.hpp"

#include "experiments/data/dataset.hpp"
#include "experiments/data/readers/node_table.hpp"
#include "experiments/recipes/recipe_file.hpp"
#include "partitions/generators/generator.hpp"
#include "partitions/io/npy.hpp"
#include "partitions/io/number_table.hpp"
#include "partitions/partitioners/partition_file.hpp"
#include "runtime/training/tensor_file.hpp"

namespace lockstep::test {
namespace {

using Path = const std::string&;

const std::map<std::string, void (*)(Path)>& other_parsers() {
  static const std::map<std::string, void (*)(Path)> parsers{
      {"any", [](Path path) { load_dataset({.source = path}); }},
      {"integers", [](Path path) { read_number_table<int64_t>({}, {path}, {}); }},
      {"reals", [](Path path) { read_number_table<float>({}, {path}, {.may_be_missing = true}); }},
      {"node-table",
       [](Path path) { load_dataset({.source = path, .features_file = path, .labels_file = path}); }},
      {"npy", [](Path path) { read_npy<int64_t>({}, {path}); }},
      {"partition", [](Path path) { read_partition(generate_graph({}, "ring:n=4", 0), 2, path); }},
      {"recipe", [](Path path) { read_recipe({}, path); }},
      {"safetensors", [](Path path) { TensorFile::read({}, path); }},
      {"spec", [](Path path) { Settings::of_spec(FileBytes({path}).view(), {"n", "p"}).integer("n", 0); }}};
  return parsers;
}

}  // namespace

std::vector<std::string> parser_names() {
  std::vector<std::string> names = Registry<GraphFormat>::names();
  for (const auto& entry : other_parsers()) names.push_back(entry.first);
  return names;
}

bool parse_as(const std::string& parser, const std::string& path) {
  try {
    if (other_parsers().contains(parser)) {
      other_parsers().at(parser)(path);
    } else {
      read_graph({}, {path}, {.format = parser});
    }
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace lockstep::test
