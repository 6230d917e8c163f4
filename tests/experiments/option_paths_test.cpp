#include "experiments/cli/option_paths.hpp"

#include <filesystem>

#include "support/commands.hpp"

namespace lockstep::test {
namespace {

/// Collective: returns the error of a command line in which {0} stands for `directory`.
std::string get_path_error(const Folder& directory, const std::string& line) {
  return command_error(fmt::format(fmt::runtime(line), directory.path()));
}

TEST(OptionPaths, NoOutputFileOfAnyCommandOverwritesAnyInput) {
  const Folder directory;
  const std::string path = directory.write("shared", "content");
  int pair_count = 0;
  for (const auto& [name, entry] : Registry<Command>::entries()) {
    Options options = all_options(entry);
    options.push_back(entry.argument);
    for (const Option& output : options) {
      if (!output.is_output || output.value != "FILE") continue;
      for (const Option& input : options) {
        if (input.is_output || list_option_paths(entry, {{input.name, path}}).empty()) continue;
        Invocation invocation{world(), {{input.name, path}, {output.name, path}}};
        EXPECT_THAT(error_of([&] { execute_command(entry, invocation); }),
                    HasSubstr("would overwrite the input"))
            << name << " " << input.name << " " << output.name;
        ++pair_count;
      }
    }
  }
  EXPECT_GT(pair_count, 50);
  EXPECT_EQ(directory.read("shared"), "content");
}

TEST(OptionPaths, FindAnInputUnderAnyOfItsNames) {
  const Folder directory;
  const std::string edges = directory.write("set/edges.csv", "source,target\na,b\n");
  for (const char* const name : {"trace/rounds.csv", "saved/checkpoint.safetensors", "g.e", "g.v", "g.g6",
                                 "categories.csv", "recipe.json", "g.part", "bfs-gin-answers-0.safetensors"})
    directory.write(name, "content");
  world().on_root([&] {
    std::filesystem::create_symlink("set/edges.csv", directory.path("symbolic.csv"));
    std::filesystem::create_hard_link(edges, directory.path("hard.csv"));
    std::filesystem::create_directory_symlink("set", directory.path("alias"));
  });
  for (const char* const line :
       {"run bfs --graph {0}set/edges.csv --output {0}set/../set/./edges.csv",
        "run bfs --graph {0}set/edges.csv --output {0}symbolic.csv",
        "run bfs --graph {0}symbolic.csv --output {0}hard.csv", "generate {0}set --output {0}alias/edges.csv",
        "generate {0}alias --output {0}hard.csv", "run bfs --graph {0}trace/rounds.csv --trace {0}trace",
        "train gcn --data csl --weights {0}saved/checkpoint.safetensors --checkpoint {0}saved",
        "generate {0}g.e --output {0}g.v", "distinguish {0}g.g6 --output {0}categories.csv",
        "run {0}recipe.json --graph ring:n=5 --record {0}recipe.json",
        "partition ring:n=5 --parts 2 --partitioner {0}g.part --output {0}g.part",
        "compare bfs --weights absent,{0}bfs-gin-answers-0.safetensors --learned gin --save {0}"})
    EXPECT_THAT(get_path_error(directory, line), HasSubstr("would overwrite the input file")) << line;
  EXPECT_EQ(directory.read("set/edges.csv"), "source,target\na,b\n");
}

TEST(OptionPaths, RefuseTwoOutputsOnOnePath) {
  const Folder directory;
  world().on_root([&] { std::filesystem::create_symlink("new.csv", directory.path("link.csv")); });
  for (const char* const line :
       {"run bfs --graph ring:n=5 --output {0}a.json --record {0}./a.json",
        "run bfs --graph ring:n=5 --output {0}a --record {0}a/records",
        "run bfs --graph ring:n=5 --output {0}trace/messages.csv --trace {0}trace",
        "explain --output {0}new.csv --importance {0}link.csv",
        "train gcn --data csl --save {0}saved/checkpoint.safetensors --checkpoint {0}saved/"})
    EXPECT_THAT(get_path_error(directory, line), HasSubstr("give each output its own path")) << line;
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory.path()), {}), 1);
}

TEST(OptionPaths, AllowSharedDirectoriesAndRepeatedCommands) {
  const Folder directory;
  directory.write("set/edges.csv", "source,target\na,b\n");
  for (int repetition = 0; repetition < 2; ++repetition) {
    for (const char* const line :
         {"run bfs --graph {0}set --output {0}new/a.csv --trace {0}new --record {0}new",
          "partition {0}set --parts 2 --output {0}set/edges.part",
          "run bfs --graph {0}set --output /dev/null"})
      EXPECT_EQ(get_path_error(directory, line), "no error") << line;
  }
}

TEST(OptionPaths, RefuseAnUnwritableOutputBeforeReadingTheInput) {
  const Folder directory;
  directory.write("file", "");
  for (const std::string option : {"--record /proc", "--record {0}file/records", "--record {0}file/r.json",
                                   "--trace {0}file", "--output {0}absent/a.csv", "--output {0}"}) {
    EXPECT_THAT(get_path_error(directory, "run bfs --graph absent.txt " + option), HasSubstr("cannot write"))
        << option;
  }
}

TEST(OptionPaths, LetTheSuffixDecideTheFormatOrRefuseIt) {
  const Folder directory;
  for (const auto& [line, message] :
       {std::pair{"predict --output {0}a.csv", "end in .npy"},
        {"embed ring:n=5 --output {0}a.tsv.gz", "end in .npy"},
        {"walk ring:n=5 --length 2 --output {0}a.txt", "end in .npy"},
        {"run bfs --graph ring:n=5 --output {0}a.xlsx", "end in .csv or .tsv"},
        {"distinguish csl --output {0}a.npy", "end in .csv or .tsv"},
        {"train gcn --data csl --save {0}a.pt", "end in .safetensors"},
        {"partition ring:n=5 --parts 2 --output {0}a.json", "end in .part"},
        {"report absent.json --output {0}a.PDF", "end in .html"},
        {"generate ring:n=5 --output {0}out.pdf", "its suffix"},
        {"generate ring:n=5 --output {0}a.csv --output-format metis", "the suffix .csv means edge-list"}})
    EXPECT_THAT(get_path_error(directory, line), HasSubstr(message));

  command("run mst --graph path:n=2,weights=7..7 --output " + directory.path("tree.tsv"));
  EXPECT_THAT(directory.read("tree.tsv"), testing::StartsWith("source\ttarget\tvalue\n0\t1\t"));
  command("distinguish ring:n=5 --output " + directory.path("classes.TSV"));
  EXPECT_EQ(directory.read("classes.TSV"), "graph\tclass\n0\t0\n");
}

}  // namespace
}  // namespace lockstep::test
