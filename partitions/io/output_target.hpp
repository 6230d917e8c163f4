#pragma once

#include <optional>
#include <string>

#include "partitions/io/file_lock.hpp"

namespace lockstep {

/// Whether `path` is a device, a pipe or an open descriptor such as /dev/stdout. These are written in place.
bool is_stream(const std::string& path);

/// The descriptor that an output is written to. A regular file is written as a temporary file, which
/// replaces the file at `path`, or the target of a symbolic link there, at `commit`.
class OutputTarget {
 public:
  /// Throws InputError if `path` cannot be written or is read-only.
  explicit OutputTarget(const std::string& path);
  OutputTarget(const OutputTarget&) = delete;
  OutputTarget& operator=(const OutputTarget&) = delete;
  ~OutputTarget();

  int get_descriptor() const { return named_file_ ? named_file_->get_descriptor() : descriptor_; }
  /// Returns false, with errno set, on failure.
  bool commit();

 private:
  void open_stream();
  void open_temporary_file();
  bool link_temporary_file() const;

  std::string path_;
  std::string resolved_path_;
  std::string temporary_path_;          // empty for a stream
  int descriptor_ = -1;                 // of a stream or an unnamed temporary file
  std::optional<FileLock> named_file_;  // on file systems without unnamed files, such as NFS
};

}  // namespace lockstep
