#pragma once

#include "models/algorithm.hpp"

namespace lockstep {

constexpr const char* answer_suffixes = ".csv .tsv .txt .npy";

/// Throws InputError if the suffix of `path` names a format that cannot hold the algorithm's answer.
void require_answer_format(const Algorithm& algorithm, const std::string& path);

/// Collective: every node's output in global id order, as a table or, for the suffix .npy, as an array.
void write_answer(const Share& share, const NodeNames& names, const Answer& answer, const std::string& path);

}  // namespace lockstep
