#include "experiments/cli/arguments.hpp"

#include <CLI/CLI.hpp>

#include "experiments/cli/option_paths.hpp"
#include "experiments/cli/records.hpp"
#include "models/algorithm.hpp"
#include "models/learned/model.hpp"

namespace lockstep {
namespace {

std::string example_text(const std::string& example) {
  return "Example:\n  " + joined(split(example, '\n'), "\n  ");
}

std::string example_line(const Command& command) { return split(command.example, '\n').back(); }

/// Without a text, the help leaves an option out.
Options options_for_help(const Command& command, const std::string& argument) {
  Options options = all_options(command);
  if (command.options_of == nullptr) return options;
  const Options late = command.late_options();
  const Options shown = command.options_of(argument);
  for (Option& option : options) {
    if (!std::ranges::contains(late, option.name, &Option::name)) continue;
    const auto own = std::ranges::find(shown, option.name, &Option::name);
    option.help = own != shown.end() ? own->help : "";
    option.heading = "Of " + argument;
  }
  return options;
}

void declare(CLI::App& app, const Option& argument, const Options& options) {
  app.set_help_flag();
  if (!argument.name.empty()) app.add_option(argument.value)->description(argument.help);
  for (const Option& option : options) {
    CLI::Option* const added = option.value.empty()
                                   ? app.add_flag("--" + option.name)
                                   : app.add_option("--" + option.name)->type_name(option.value);
    added->description(option.help)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    if (!option.heading.empty()) added->group(option.heading);
    if (option.help.empty()) added->group("");
  }
}

std::string help_of(const Command& command, const std::string& argument) {
  CLI::App app(command.summary, "lockstep " + command.name);
  declare(app, command.argument, options_for_help(command, argument));
  if (!command.argument.name.empty()) app.get_options().front()->required(command.needs_argument);
  app.footer(example_text(command.example));
  app.get_formatter()->column_width(34);
  app.get_formatter()->label("Positionals", "Argument");
  app.get_formatter()->label("REQUIRED", "");
  return app.help();
}

std::string overview() {
  std::string text =
      "Designed and learned message passing on partitioned graphs, with or without mpirun.\n"
      "Usage: lockstep COMMAND [OPTIONS], lockstep COMMAND --help, or lockstep --version\n\nCommands:\n";
  for (const auto& [name, command] : Registry<Command>::entries())
    text += fmt::format("  {:<13}{}\n", name, command.summary);
  return text + "\n" + example_text(Registry<Command>::get("run").example) + "\n";
}

[[noreturn]] void refuse_option(const std::string& word, const Command& command) {
  const std::string typed = word.substr(0, word.find('='));
  if (typed == "--" + command.argument.name)
    throw InputError("{} takes its {} without {}, as in: {}", command.name, command.argument.name, typed,
                     example_line(command));
  std::vector<std::string> known{"--help"};
  for (const Option& option : all_options(command)) known.push_back("--" + option.name);
  // The input is --graph where only its structure counts, and --data elsewhere.
  const std::string twin = typed == "--graph" ? "--data" : typed == "--data" ? "--graph" : typed;
  throw InputError("unknown option {} for {}; {}", in_quotes(word), command.name,
                   suggest(std::ranges::contains(known, twin) ? twin : typed, known));
}

/// CLI11 would take the next option for the value. Only WORDS for another program may look like one.
void require_values(const Options& options, const std::vector<std::string>& words) {
  for (const Option& option : options) {
    if (option.value.empty()) continue;
    for (size_t i = 0; i < words.size(); ++i) {
      if (words[i] != "--" + option.name) continue;
      if (i + 1 == words.size() || (words[i + 1].starts_with("--") && option.value != "WORDS"))
        throw InputError("{0} needs a value, as in {0} {1}", words[i], option.value);
    }
  }
}

Settings parse_options(const Command& command, const std::vector<std::string>& words) {
  const Options options = all_options(command);
  require_values(options, words);
  CLI::App app;
  declare(app, command.argument, options);
  try {
    app.allow_extras()->parse(std::vector(words.rbegin(), words.rend() - 1));
  } catch (const CLI::ParseError& problem) {
    throw InputError("{}; see `lockstep {} --help`", problem.what(), command.name);
  }
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  for (const std::string& word : extras) {
    if (word.starts_with('-')) refuse_option(word, command);
  }
  if (!extras.empty())
    throw InputError("unexpected argument {}; {} is used as in: {}", in_quotes(extras[0]), command.name,
                     example_line(command));
  Settings settings;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0) continue;
    settings.set(option->get_positional() ? command.argument.name : option->get_single_name(),
                 option->results().back());
  }
  return settings;
}

void refuse_program_of_other_kind(const Settings& settings) {
  const std::string algorithm = settings.text_or("algorithm", "");
  if (Registry<Model>::has(algorithm) && !Registry<Algorithm>::has(algorithm))
    throw InputError("{} is a learned model; use `train`, or `predict` with its weights", algorithm);
  const std::string model = settings.text_or("model", "");
  if (Registry<Algorithm>::has(model) && !Registry<Model>::has(model))
    throw InputError("{} is a designed algorithm; use `run`", model);
}

}  // namespace

Options all_options(const Command& command) {
  Options options = command.options;
  if (command.late_options != nullptr) append(options, command.late_options());
  append(options,
         under_heading(
             "Of every command",
             {{"seed", "N", "of all randomness (0)"},
              {"threads", "N", "per rank (its share of the host's cores)"},
              make_input_option(
                  {"partitioner", "NAME", "metis, metis-direct, block, hash, or a saved partition (metis)"},
                  list_partition_paths),
              {"node-cost", "N", "METIS balances each part's sum of degree + N (the mean degree)"},
              {"json", "", "print one JSON object instead of the summary"},
              {"progress", "", "show progress bars even without a terminal"},
              {"config", "FILE", "take options from a TOML file; the command line wins"},
              make_output_directory_option(
                  "record", "also save the run as a JSON record there, or as FILE.json", list_record_paths),
              {"run-fingerprint", "HASH", ""}}));  // a study passes it to its runs
  return options;
}

Arguments parse_arguments(std::vector<std::string> words) {
  if (words.empty()) throw InputError("name a command, such as run or train; `lockstep --help` lists them");
  if (words[0] == "--version") return {.text = "lockstep " LOCKSTEP_VERSION "\n"};
  if (words[0] == "help") words[0] = "--help";
  if (std::erase(words, "--help") + std::erase(words, "-h") > 0) {
    if (words.empty()) return {.text = overview()};
    return {.text = help_of(Registry<Command>::get(words[0]), words.size() > 1 ? words[1] : "")};
  }
  if (const std::vector<std::string> own{"--help", "--version"};
      words[0].starts_with("--") && nearest_name(words[0], own))
    throw InputError("unknown option {}; {}", in_quotes(words[0]), suggest(words[0], own));
  if (words[0].starts_with('-'))
    throw InputError("the command comes first, before {}; `lockstep --help` lists them", in_quotes(words[0]));

  const Command& command = Registry<Command>::get(words[0]);
  Settings settings = parse_options(command, words);
  if (settings.has("config")) settings.fill_from(read_config(settings.text("config"), command));
  const std::string& argument = command.argument.name;
  if (command.needs_argument && !argument.empty() && !settings.has(argument))
    throw InputError("{} needs its {}, as in: {}", command.name, argument, example_line(command));
  refuse_program_of_other_kind(settings);
  return {&command, settings};
}

}  // namespace lockstep
