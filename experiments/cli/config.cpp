#include "experiments/cli/arguments.hpp"
#include "experiments/cli/toml_file.hpp"
#include "partitions/support/nesting_limit.hpp"

namespace lockstep {
namespace {

std::string scalar_as_typed(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* flag = value.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* whole = value.as_integer()) return std::to_string(whole->get());
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  throw BadLine("a value is text, a number, true, false or a list of those");
}

}  // namespace

toml::table parse_toml(const std::string& path) {
  const FileBytes bytes({path});
  require_nesting_limit(bytes.view(), path);
  try {
    return toml::parse(bytes.view());
  } catch (const toml::parse_error& problem) {
    throw InputError("{}, line {}: {}", path, problem.source().begin.line, problem.description());
  }
}

std::string as_typed(const toml::node& value) {
  if (!value.is_array()) return scalar_as_typed(value);
  std::vector<std::string> items;
  for (const toml::node& item : *value.as_array()) items.push_back(scalar_as_typed(item));
  return joined(items, ",");
}

std::vector<std::string> keys_of(const Command& command) {
  std::vector<std::string> keys;
  for (const Option& option : all_options(command)) keys.push_back(option.name);
  std::erase(keys, "config");
  std::erase(keys, "run-fingerprint");
  if (!command.argument.name.empty()) keys.push_back(command.argument.name);
  return keys;
}

std::string option_name(std::string_view key) {
  std::string name(key);
  std::ranges::replace(name, '_', '-');
  return name;
}

Settings read_table(const toml::table& table, const Command& command, const std::string& path) {
  const std::vector<std::string> known = keys_of(command);
  Settings settings;
  for (const auto& [key, value] : table) {
    const std::string name = option_name(key.str());
    if (value.is_table() && Registry<Command>::has(name)) continue;
    try {
      if (value.is_table() && !std::ranges::contains(known, name))
        throw BadLine("unknown command {}; {}", in_quotes(name), suggest(name, Registry<Command>::names()));
      if (!std::ranges::contains(known, name))
        throw BadLine("unknown key {} for {}; {}", in_quotes(key.str()), command.name, suggest(name, known));
      settings.set(name, as_typed(value));
    } catch (const BadLine& problem) {
      throw InputError("{}, line {}: {}", path, key.source().begin.line, problem.what());
    }
  }
  return settings;
}

Settings read_config(const std::string& path, const Command& command) {
  const toml::table document = parse_toml(path);
  Settings settings;
  for (const auto& [name, entry] : Registry<Command>::entries()) {
    const toml::table* const table = document[name].as_table();
    const Settings own = table != nullptr ? read_table(*table, entry, path) : Settings();
    if (name == command.name) settings = own;
  }
  return settings.fill_from(read_table(document, command, path));
}

}  // namespace lockstep
