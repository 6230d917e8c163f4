#pragma once

#include "partitions/formats/graph_format.hpp"
#include "partitions/io/table_layout.hpp"

namespace lockstep {

/// Whether the sample of a table is a square matrix of numbers that has equal row and column names, a zero
/// diagonal, or only zeros and ones.
bool is_adjacency_matrix(const TableLayout& layout);

/// Collective: reads a table as a dense adjacency matrix, with or without row and column names.
Graph read_adjacency_matrix(const TextFile& text, const TableLayout& layout, const ReadOptions& options);

}  // namespace lockstep
