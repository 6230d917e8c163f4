// Whatever the manual names must exist. tests/package/follow runs its commands.
#include <filesystem>
#include <regex>

#include "models/algorithm.hpp"
#include "models/learned/model.hpp"
#include "partitions/generators/generator.hpp"
#include "support/commands.hpp"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;
using testing::ElementsAre;
using testing::IsEmpty;

const fs::path root = LOCKSTEP_SOURCE;

std::string text_of(const fs::path& path) { return std::string(FileBytes({path}).view()); }

/// The first group of each match.
Texts found_in(const std::string& text, const char* pattern) {
  static std::map<std::string, std::regex> compiled;
  const std::regex& expression = compiled.try_emplace(pattern, pattern).first->second;
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

bool holds(const Texts& texts, const std::string& text) { return std::ranges::contains(texts, text); }

struct Page {
  std::string prose;  // all outside the fenced blocks
  Texts code;         // the lines of shell blocks, and the spans in the prose

  explicit Page(const std::string& text) {
    std::string fence;
    for (const std::string& line : split(std::regex_replace(text, std::regex(R"(\\\n)"), ""), '\n')) {
      if (line.starts_with("```")) {
        fence = fence.empty() ? line : "";
      } else if (fence.empty()) {
        prose += line + "\n";
      } else if (fence == "```sh") {
        code.push_back(line.substr(0, line.find('#')));
      }
    }
    append(code, found_in(prose, "`([^`]+)`"));
  }

  Texts anchors() const {
    Texts names = found_in("\n" + prose, "\n#+ (.*)");
    for (std::string& name : names) {
      name = std::regex_replace(lowercase(name), std::regex("[^a-z0-9 _-]"), "");
      std::ranges::replace(name, ' ', '-');
    }
    return names;
  }
};

Texts broken_links(const Page& page, const fs::path& path) {
  Texts broken;
  for (const std::string& link : found_in(page.prose, R"(\]\((?!https?:)([^)]+)\))")) {
    const Texts parts = split(link, '#');
    const fs::path target = parts[0].empty() ? path : path.parent_path() / parts[0];
    if (!fs::exists(target) || (parts.size() > 1 && !holds(Page(text_of(target)).anchors(), parts[1])))
      broken.push_back(link);
  }
  return broken;
}

Texts option_names(const Command& command) {
  Texts names{"help", "version"};
  for (const Option& option : all_options(command)) names.push_back(option.name);
  return names;
}

/// What the product has, to look up the words of a piece of code.
class Names {
 public:
  Names() {
    for (const auto& entry : Registry<Command>::entries()) append(options_, option_names(entry.second));
    append(options_, found_in(text_of(root / "benchmarks/bench.py"), "\"--([a-z-]+)\""));
    for (const std::string& folder : split(folders, '|')) {
      for (const fs::path& file : fs::recursive_directory_iterator(root / folder))
        sources_.push_back(file.string());
    }
  }

  Texts unknown_in(const std::string& code) const {
    Texts unknown;
    const auto check = [&](const char* pattern, const auto& exists) {
      for (const std::string& name : found_in(code, pattern)) {
        if (!exists(name)) unknown.push_back(name);
      }
    };
    // Options are lockstep's after one of its commands, or with nothing before them.
    const Texts call = found_in(code, R"((?:^|\s)lockstep\s+([a-z]+\b[^|;]*))");
    const Texts words = found_in(call.empty() ? code : call[0], R"(('[^']*'|\S+))");
    const bool is_call = !words.empty() && Registry<Command>::has(words[0]);
    if (!call.empty() && !is_call) unknown.push_back(words[0]);
    if (is_call || code.starts_with("--")) append(unknown, unknown_in_call(words, is_call));
    check(R"((\S*/lockstep [a-z]+))",  // the manual has it on the PATH
          [](const std::string& start) { return !Registry<Command>::has(split(start, ' ').back()); });
    check(R"(^make ([a-z-]+))", [&](const std::string& name) { return holds(targets_, name); });
    check(fmt::format(R"((?:^|\s)((?:{})/[\w./-]*))", folders).c_str(),
          [](const std::string& path) { return fs::exists(root / path); });
    check(R"((?:^|\s)(?!program\.cpp)([\w/]+\.(?:[ch]pp|py))\b(?!\.in))", [&](const std::string& name) {
      return std::ranges::any_of(sources_,
                                 [&](const std::string& path) { return path.ends_with("/" + name); });
    });
    check(R"((?:^|\s)([a-z][a-z0-9-]*:[a-z-]+=\S*))", has_parameters);
    return unknown;
  }

 private:
  static constexpr const char* folders =
      "benchmarks|cmake|docs|examples|experiments|models|partitions|runtime|scripts|starters|tests";

  Texts unknown_in_call(const Texts& words, bool has_command) const {
    const Texts options = has_command ? option_names(Registry<Command>::get(words[0])) : options_;
    Texts unknown;
    for (const std::string& word : words) {
      for (const std::string& name : found_in(word, "^--([a-z][a-z0-9-]*)")) {
        if (!holds(options, name)) unknown.push_back("--" + name);
      }
    }
    if (words.size() < 2 || found_in(words[1], "^([a-z0-9][a-z0-9-]*)$").empty()) return unknown;
    if (words[0] == "run" && !Registry<Algorithm>::has(words[1])) unknown.push_back(words[1]);
    if (words[0] == "train" && !Registry<Model>::has(words[1])) unknown.push_back(words[1]);
    return unknown;
  }

  /// True also of a spec that is neither a generator's nor a task's.
  static bool has_parameters(const std::string& spec) {
    const std::string name = Settings::spec_name(spec);
    Texts known{"weights"};
    if (Registry<Generator>::has(name)) append(known, Registry<Generator>::get(name).parameters);
    if (Registry<GeneratedTask>::has(name)) append(known, Registry<GeneratedTask>::get(name).parameters);
    return known.size() == 1 ||
           std::ranges::all_of(found_in(spec, "[:,]([a-z-]+)="),
                               [&](const std::string& key) { return holds(known, key); });
  }

  Texts options_;
  Texts sources_;
  Texts targets_ = found_in(text_of(root / "Makefile"), "\n([a-z-]+):");
};

Texts unknown_names(const Page& page) {
  static const Names names;
  Texts unknown;
  for (const std::string& code : page.code) append(unknown, names.unknown_in(code));
  return unknown;
}

std::vector<fs::path> pages_in_docs() {
  std::vector<fs::path> pages;
  for (const fs::path& path : fs::directory_iterator(root / "docs")) {
    if (path.extension() == ".md") pages.push_back(path);
  }
  return pages;
}

TEST(Manual, NamesAndLinksOnlyWhatExists) {
  std::vector<fs::path> paths = pages_in_docs();
  append(paths, std::vector{root / "README.md", root / "CHANGELOG.md"});
  for (const fs::path& path : paths) {
    const Page page(text_of(path));
    EXPECT_THAT(unknown_names(page), IsEmpty()) << path;
    EXPECT_THAT(broken_links(page, path), IsEmpty()) << path;
  }
}

TEST(Manual, ItsChecksFindEachKindOfMistake) {
  const Page page(
      "`--epoch 3`, `run bfs --lr 1`, `lockstep trian`, `train gnc`, `make tset`, `tests/nothing`, "
      "`none.hpp`,\n"
      "`ring:m=3`, `build/lockstep run bfs`, but not `mpirun --bind-to none` or `train MODEL --lr 1`.\n"
      "[a](nothing.md), [b](graphs.md#nothing), [c](graphs.md#generators)\n"
      "```sh\n# Needs a cluster.\nsrun --mpi=pmix lockstep run bfs \\\n  --sorce 1\n```\n");
  EXPECT_THAT(unknown_names(page),
              ElementsAre("--sorce", "--epoch", "--lr", "trian", "gnc", "tset", "tests/nothing", "none.hpp",
                          "ring:m=3", "build/lockstep run"));
  EXPECT_THAT(broken_links(page, root / "docs/new.md"), ElementsAre("nothing.md", "graphs.md#nothing"));
}

TEST(Manual, ListsEveryPageAndCommand) {
  const Texts linked = found_in(text_of(root / "README.md"), R"(\]\(docs/([a-z-]+\.md)\)(?=.* \|\n))");
  for (const fs::path& path : pages_in_docs()) EXPECT_TRUE(holds(linked, path.filename())) << path;
  const Texts commands = found_in(text_of(root / "docs/command-line.md"), R"(\n\| `([a-z]+))");
  EXPECT_THAT(commands, testing::UnorderedElementsAreArray(Registry<Command>::names()));
}

}  // namespace
}  // namespace lockstep::test
