#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// A file that appears whole, at `commit`, or not at all. A name ending in .gz, .bz2, .xz or .zst is
/// compressed. All members are collective; the root does the writing.
class OutputFile {
 public:
  OutputFile(const Communicator& comm, const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Writes the root's bytes.
  void write_once(std::string_view bytes);
  /// Writes every rank's bytes, in rank order.
  void write_in_turn(std::string_view bytes);
  void commit();

 private:
  class Writer;
  Communicator comm_;
  std::unique_ptr<Writer> writer_;
};

/// Collective: a file of the root's `bytes`.
void write_file(const Communicator& comm, const std::string& path, std::string_view bytes);
/// Collective: a file of the root's `head`, and then of every rank's `rows`.
void write_file(const Communicator& comm, const std::string& path, std::string_view head,
                std::string_view rows);

/// Collective: fails now if `path` cannot be written, rather than after the work that fills it.
void require_writable(const Communicator& comm, const std::string& path);
/// Collective.
void make_folder(const Communicator& comm, const std::string& path);

/// Returns the suffix that names a file's format, in lower case: ".csv" for "a.CSV.gz". It may be empty.
std::string get_suffix(const std::string& path);
/// Returns a tab for a .tsv file, and otherwise a comma.
char get_table_delimiter(const std::string& path);

template <class Container>
std::string_view bytes_of(const Container& items) {
  return {reinterpret_cast<const char*>(std::data(items)), std::size(items) * sizeof(items[0])};
}

}  // namespace lockstep
