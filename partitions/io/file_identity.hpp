#pragma once
// Whether two paths name one file, and whether a file's content has changed.

#include <cstdint>
#include <optional>
#include <string>

namespace lockstep {

/// Returns the absolute path without symbolic links. The file need not exist, so a dangling link gives its
/// target. A link to an open descriptor, such as /dev/stdout, is followed as far as /proc/PID/fd/N.
std::string resolve_path(const std::string& path);

/// Returns N if `path` leads to descriptor N of this process.
std::optional<int> find_descriptor(const std::string& path);

/// Returns a key that is equal for all paths of one file, hard links included. The file need not exist.
std::string get_file_key(const std::string& path);

/// Returns a hash of the bytes of a regular file, or 0 if it cannot be opened.
std::uint64_t hash_file(const std::string& path);

}  // namespace lockstep
