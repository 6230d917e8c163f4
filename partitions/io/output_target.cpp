#include "partitions/io/output_target.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "partitions/io/file_identity.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {
namespace {

[[noreturn]] void throw_unwritable(const std::string& path, int error) {
  throw InputError("cannot write {}: {}", path, std::strerror(error));
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code error;
  return find_descriptor(path) || std::filesystem::is_other(path, error);
}

OutputTarget::OutputTarget(const std::string& path) : path_(path), resolved_path_(resolve_path(path)) {
  is_stream(path) ? open_stream() : open_temporary_file();
}

OutputTarget::~OutputTarget() {
  if (descriptor_ >= 0) close(descriptor_);
}

void OutputTarget::open_stream() {
  // A duplicate shares the descriptor's offset and O_APPEND; reopening its file would lose both.
  const std::optional<int> inherited = find_descriptor(path_);
  if (inherited && (fcntl(*inherited, F_GETFL) & O_ACCMODE) == O_RDONLY) throw_unwritable(path_, EBADF);
  descriptor_ = inherited ? fcntl(*inherited, F_DUPFD_CLOEXEC, 0) : open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw_unwritable(path_, errno);
}

void OutputTarget::open_temporary_file() {
  struct stat status{};
  const bool exists = stat(resolved_path_.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) throw_unwritable(path_, errno);
  if (S_ISDIR(status.st_mode) || path_.ends_with('/')) throw_unwritable(path_, EISDIR);
  // `rename` ignores the file's permissions, and `access` does so for the superuser.
  if (exists && ((status.st_mode & 0222) == 0 || access(resolved_path_.c_str(), W_OK) != 0))
    throw InputError("cannot write {}: the file is read-only", path_);

  // A killed process leaves no unnamed file behind, and the next writer reuses a named one.
  constexpr size_t max_name_length = 240;
  const std::filesystem::path target = resolved_path_;
  temporary_path_ =
      target.parent_path() / fmt::format(".{}.part", target.filename().native().substr(0, max_name_length));
  descriptor_ = open(target.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0 && ftruncate(named_file_.emplace(temporary_path_, path_).get_descriptor(), 0) != 0)
    throw_unwritable(path_, errno);
  if (exists) fchmod(get_descriptor(), status.st_mode & 07777);
}

bool OutputTarget::link_temporary_file() const {
  flock(descriptor_, LOCK_EX);  // so that no other writer takes the link for a stale one
  const std::string source = fmt::format("/proc/self/fd/{}", descriptor_);
  while (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, temporary_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    if (errno != EEXIST) return false;
    const FileLock stale_file(temporary_path_, path_);  // its destructor removes the file
  }
  return true;
}

bool OutputTarget::commit() {
  if (temporary_path_.empty()) return true;
  if (fsync(get_descriptor()) != 0 || (!named_file_ && !link_temporary_file())) return false;
  if (rename(temporary_path_.c_str(), resolved_path_.c_str()) == 0) return true;
  const int error = errno;
  unlink(temporary_path_.c_str());
  errno = error;
  return false;
}

}  // namespace lockstep
