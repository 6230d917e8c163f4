#include "partitions/io/number_table.hpp"

#include <cmath>

#include "partitions/graph/node_names.hpp"
#include "partitions/io/text_file.hpp"

namespace lockstep {
namespace {

void add_cell(Array<int64_t>& values, std::string_view cell, const NumberRules& rules) {
  const auto plain = plain_integer(cell);
  if (plain && *plain >= rules.least && *plain <= rules.most) {
    values.push_back(*plain);
    return;
  }
  Words words(cell);
  values.push_back(words.integer(rules.what, rules.least, rules.most));
  words.expect_end();
}

template <std::floating_point T>
void add_cell(Array<T>& values, std::string_view cell, const NumberRules& rules) {
  if (const auto plain = plain_integer(cell)) {
    values.push_back(static_cast<T>(*plain));
  } else if (rules.may_be_missing && (cell.empty() || lowercase(cell) == "nan")) {
    values.push_back(std::numeric_limits<T>::quiet_NaN());
  } else {
    values.push_back(static_cast<T>(finite_number(cell, rules.what)));
    if (std::isinf(values.back())) throw BadLine("the {} {} is too large", rules.what, in_quotes(cell));
  }
}

}  // namespace

template <class T>
Table<T> read_number_table(const Communicator& comm, const InputFile& file, const NumberRules& rules) {
  const TextFile text(comm, file);
  std::string_view first_row;
  for (Lines head = text.head(); !head.empty() && first_row.empty();) first_row = trimmed(head.next());
  const size_t width = rules.width > 0 ? rules.width : std::ranges::count(first_row, ',') + 1;
  auto parts = text.parse<Array<T>>(1, [&](Array<T>& values, std::string_view line) {
    if (trimmed(line).empty()) return;
    const size_t before = values.size();
    for (size_t begin = 0, end = 0; begin <= line.size(); begin = ++end) {
      while (end < line.size() && line[end] != ',') ++end;
      add_cell(values, trimmed(line.substr(begin, end - begin)), rules);
    }
    if (values.size() - before != width) {
      throw BadLine("{} values, where {} are expected", values.size() - before, width);
    }
  });
  return Table<T>::of_parts(comm, width, concatenate(std::move(parts)));
}

template Table<int64_t> read_number_table(const Communicator&, const InputFile&, const NumberRules&);
template Table<float> read_number_table(const Communicator&, const InputFile&, const NumberRules&);
template Table<double> read_number_table(const Communicator&, const InputFile&, const NumberRules&);

}  // namespace lockstep
