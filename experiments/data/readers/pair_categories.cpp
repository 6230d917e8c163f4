#include "experiments/data/readers/pair_categories.hpp"

#include <filesystem>

#include "partitions/io/table_layout.hpp"

namespace lockstep {

std::vector<PairCategory> read_pair_categories(const Communicator& comm, const InputFile& file,
                                               int64_t pairs) {
  std::vector<PairCategory> categories;
  comm.together([&] {
    const FileBytes bytes(file);
    Lines lines{without_byte_order_mark(bytes.view())};
    CellSplitter splitter;
    std::vector<size_t> columns;
    lines.for_each(file.label(), [&](std::string_view line) {
      const CellSplitter::Cells& cells = splitter.split(line, ',');
      if (cells.empty()) return;
      if (columns.empty()) {
        for (const char* const name : {"category", "first_pair", "end_pair"}) {
          columns.push_back(std::ranges::find(cells, name) - cells.begin());
          if (columns.back() == cells.size()) throw BadLine("there is no column {}", name);
        }
        return;
      }
      if (cells.size() <= std::ranges::max(columns)) throw BadLine("the row is too short");
      const int64_t first = Words(cells[columns[1]]).integer("first_pair", 0, pairs);
      categories.push_back({std::string(cells[columns[0]]), first,
                            Words(cells[columns[2]]).integer("end_pair", first, pairs)});
    });
    if (categories.empty()) throw InputError("{} has no categories", file.label());
  });
  return categories;
}

std::vector<PairCategory> find_pair_categories(const Communicator& comm, const std::string& source,
                                               int64_t pairs) {
  namespace fs = std::filesystem;
  std::error_code unreadable;
  const fs::path folder =
      fs::is_directory(source, unreadable) ? fs::path(source) : fs::path(source).parent_path();
  const fs::path table = folder / "categories.csv";
  if (comm.any(!fs::exists(source, unreadable) || !fs::exists(table, unreadable))) return {};
  try {
    std::vector<PairCategory> categories = read_pair_categories(comm, {table}, pairs);
    return categories.back().end == pairs ? categories : std::vector<PairCategory>();
  } catch (const InputError&) {
    return {};  // the name is a common one, and this table is about something else
  }
}

}  // namespace lockstep
