#pragma once
// A record is one JSON file that says what was run, where, and with what result.

#include "experiments/cli/command.hpp"

namespace lockstep {

using HostName = std::array<char, 256>;
HostName host_name();

/// Collective. `results` is null for a run that gave none, and then the invocation's `failure` says why.
Json record_of(const Invocation& invocation, const std::string& command, const Json& results, double seconds);

/// In these, `path` is the value of --record: a directory, or a file if its suffix is .json.
std::string get_record_directory(const std::string& path);
std::vector<std::string> list_record_paths(const std::string& path, const Settings& settings);
/// Collective. The directory must exist.
void save_record(const Communicator& comm, const Json& record, const std::string& path);

/// Nothing if the file is JSON but no record. One that is broken, or of a later version, is an error.
std::optional<Json> read_record(const InputFile& file);

}  // namespace lockstep
