#pragma once

#include <memory>
#include <string>

#include "partitions/mpi/communicator.hpp"

namespace lockstep {

/// A file that exists, exclusively locked, for the lifetime of this object. The kernel releases the lock of
/// a killed process, so the next owner takes over the file that it leaves.
class FileLock {
 public:
  /// Throws InputError, naming `label`, if the file cannot be created or another job holds its lock.
  FileLock(std::string path, const std::string& label);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  int get_descriptor() const { return descriptor_; }

 private:
  bool is_at_path() const;

  std::string path_;
  int descriptor_ = -1;
};

/// Collective: creates `directory` and reserves it for this job, against other jobs that give the same
/// `purpose`. Returns the lock on the root, and null on the other ranks.
std::unique_ptr<FileLock> lock_directory(const Communicator& comm, const std::string& directory,
                                         const std::string& purpose);

}  // namespace lockstep
