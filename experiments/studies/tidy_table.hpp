#pragma once

#include "experiments/studies/grid_points.hpp"

namespace lockstep {

/// A record's results, once for each of their `rows`, with nested names joined by dots.
std::vector<Json> figures_by_row(const Json& record);

/// A single value as CSV has it: text without quotes, and nothing for what was not measured.
std::string cell_text(const Json& value);
void append_line(std::string& csv, const std::vector<std::string>& cells);

/// A study as CSV: a line for each run, or for each of its `rows`, and a column for each option and figure.
class TidyTable {
 public:
  explicit TidyTable(size_t runs) : runs_(runs) {}

  void set(size_t place, const GridPoint& point, const Json& record);
  std::string csv() const;

 private:
  using Cells = std::vector<std::pair<std::string, std::string>>;
  struct Lines {
    Cells given;
    std::vector<Cells> figures;
    std::string failure;
  };

  std::vector<Lines> runs_;
};

}  // namespace lockstep
