#pragma once

#include "experiments/studies/grid_points.hpp"

namespace lockstep {

/// The tables that a study's files describe, as a list of cells, by table and then by first run. A cell has
/// the mean and standard deviation of a figure over the runs that share its labels, failed ones included.
Json cells_of(const std::vector<GridPoint>& points, const RunFolder& folder);

std::string csv_of_cells(const Json& cells);

}  // namespace lockstep
