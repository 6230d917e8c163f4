#pragma once

#include <string>
#include <vector>

#include "experiments/data/dataset.hpp"
#include "partitions/partitioners/partitioner.hpp"
#include "partitions/support/json.hpp"
#include "partitions/support/option.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// One use of a command.
struct Invocation {
  Communicator comm;
  Settings settings;
  /// Set by a command whose result is printed although the run failed.
  std::string failure = {};

  uint64_t seed() const;
  PartitionOptions partition_options() const;
  /// Collective: the graph or data set that the option of that name gives.
  Dataset load(const std::string& option, bool graph_only) const;
};

struct Command {
  static constexpr const char* kind = "command";
  std::string name;
  std::string summary;
  std::string example;  // whole in itself: the earlier lines make the files that the last one reads
  Option argument;      // the positional one, if it has a name
  Options options;
  /// Collective.
  Json (*run)(Invocation&);
  /// Options that registered entries bring, which are not all known before `main` starts.
  Options (*late_options)() = nullptr;
  /// If set, the help shows only these of the late options: those of the entry that the argument names.
  Options (*options_of)(const std::string& argument) = nullptr;
  bool needs_argument = true;
};

/// Collective: validates the paths that the options name, creates the directory of --record, and runs the
/// command.
Json execute_command(const Command& command, Invocation& invocation);

/// The options that say how to read a graph, followed by `others`.
Options with_reading_options(const Options& others);

/// Those that name the further files of a data set.
Options data_set_options();

Json ledger_fields(const Ledger& ledger);
/// Collective: the sum of the ranks' peaks so far.
int64_t peak_megabytes(const Communicator& comm);

}  // namespace lockstep
