#pragma once

#include "partitions/graph/share.hpp"
#include "partitions/support/settings.hpp"
#include "runtime/rounds/observations.hpp"

namespace lockstep {

/// Returns `directory` and the files that `write_trace` writes into it.
std::vector<std::string> list_trace_paths(const std::string& directory, const Settings& settings);

/// Collective: writes a trace's tables into `folder`, which exists.
void write_trace(const Share& share, const NodeNames& names, const Observations& observed,
                 const std::string& folder);

}  // namespace lockstep
