#include <cctype>
#include <filesystem>

#include "experiments/cli/command.hpp"
#include "experiments/commands/starters.hpp"
#include "models/algorithm.hpp"
#include "models/learned/model.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

std::string fill_placeholder(std::string text, std::string_view placeholder, std::string_view value) {
  for (size_t index = 0; (index = text.find(placeholder, index)) != std::string::npos; index += value.size())
    text.replace(index, placeholder.size(), value);
  return text;
}

/// The name becomes a CMake target, a C++ string and a registry entry.
void require_usable(const std::string& name) {
  constexpr size_t longest = 64;
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (name.size() > longest || !std::ranges::all_of(name, is_allowed) ||
      std::isalpha(static_cast<unsigned char>(name[0])) == 0)
    throw InputError("the name {} must be a letter followed by up to 63 letters, digits, - and _",
                     in_quotes(name));
  const std::array kept_by_cmake{"all",  "clean",   "depend",     "edit_cache",
                                 "help", "install", "preinstall", "rebuild_cache"};
  if (Registry<Algorithm>::has(name) || Registry<Model>::has(name) ||
      std::ranges::contains(kept_by_cmake, name))
    throw InputError("the name {} is taken; try 'my-{}'", in_quotes(name), name);
}

Json create(Invocation& invocation) {
  const Communicator& comm = invocation.comm;
  const fs::path folder = (fs::path(invocation.settings.text("name")) / "").parent_path();
  const std::string name = folder.filename();
  require_usable(name);
  comm.on_root([&] {
    if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
      throw InputError("{} exists already", in_quotes(folder.string()));
  });
  make_folder(comm, folder);
  const bool learned = invocation.settings.flag("learned");
  for (const auto& [file_name, text] : {std::pair{"CMakeLists.txt", starters::project},
                                        {"program.cpp", learned ? starters::learned : starters::designed}}) {
    const std::string content =
        fill_placeholder(text, "my-header", learned ? "models/learned/model.hpp" : "models/algorithm.hpp");
    write_file(comm, folder / file_name, fill_placeholder(content, "my-program", name));
  }
  return {{"folder", folder.string()},
          {"build_there_with", "cmake -B build && cmake --build build"},
          {"then_run", fmt::format(fmt::runtime(learned ? "build/{0} train {0} --data communities:n=2000"
                                                        : "build/{0} run {0} --graph grid:rows=30,cols=30"),
                                   name)}};
}

const Register<Command> new_command({"new",
                                     "Write a starter project for a program of your own",
                                     "lockstep new my-flood",
                                     {"name", "NAME", "the program's, and that of the new folder"},
                                     {{"learned", "", "a learned layer instead of a designed program"}},
                                     create});

}  // namespace
}  // namespace lockstep
