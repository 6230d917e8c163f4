#pragma once

#include "experiments/cli/command.hpp"
#include "runtime/rounds/run.hpp"

namespace lockstep {

/// The options that choose the model of computation, the faults and the trace.
Options condition_options();

/// Whether a fault option is given, even with the probability 0, so that a sweep's runs report the same
/// metrics.
bool has_fault_options(const Settings& settings);

/// Collective: the node of that name. `role` says in an error what it was wanted for.
GlobalId find_node(const Graph& graph, std::string_view name, const char* role);

/// Collective: those options, and the source. The caller adds the inputs and the default round cap.
RunOptions read_conditions(const Invocation& invocation, const Graph& graph, const Declaration& program);

/// Collective: the events of a table with the columns round, event, node and other.
std::vector<Faults::Event> read_fault_table(const Graph& graph, const std::string& path);

}  // namespace lockstep
