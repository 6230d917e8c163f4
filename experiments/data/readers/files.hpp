#pragma once
// Finding a data set's files, and what its readers share.

#include "experiments/data/dataset.hpp"

namespace lockstep {

/// Collective: from the file, folder or archive that the request names.
Dataset read_dataset(const DataRequest& request);

/// The one file whose path ends so; an error if several do.
std::optional<InputFile> file_ending(const std::vector<InputFile>& files, const std::string& ending);
InputFile required_file(const std::vector<InputFile>& files, const std::string& ending);

/// Refuses a file that has not a row for each of so many things.
void require_rows(const InputFile& file, const Ranges& rows, int64_t wanted, std::string_view of_what);

/// Collective: a table in which the rows listed in each of the three tables have that role.
Table<Role> split_from_lists(const Communicator& comm, int64_t examples,
                             const std::array<Array<int64_t>, 3>& lists, const std::string& label);

}  // namespace lockstep
