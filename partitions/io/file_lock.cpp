#include "partitions/io/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "partitions/io/output_file.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/log.hpp"
#include "partitions/support/stopwatch.hpp"

namespace lockstep {

FileLock::FileLock(std::string path, const std::string& label) : path_(std::move(path)) {
  constexpr double timeout_seconds = 0.5;  // for a previous owner that is just exiting
  constexpr useconds_t retry_microseconds = 10'000;
  for (const Stopwatch stopwatch;; usleep(retry_microseconds)) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0) throw InputError("cannot write {}: {}", label, std::strerror(errno));
    const int error = flock(descriptor_, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
    // The previous owner may have removed the file between `open` and `flock`.
    if (error == 0 && is_at_path()) return;
    if (error != 0 && error != EWOULDBLOCK) {
      log_note(fmt::format("the file system cannot lock {}: {}", label, std::strerror(error)));
      return;
    }
    close(descriptor_);
    if (stopwatch.seconds() > timeout_seconds)
      throw InputError("{} is locked: it is in use by another job; wait for that, or give another path",
                       label);
  }
}

FileLock::~FileLock() {
  if (is_at_path()) unlink(path_.c_str());
  close(descriptor_);
}

bool FileLock::is_at_path() const {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor_, &opened) == 0 && stat(path_.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

std::unique_ptr<FileLock> lock_directory(const Communicator& comm, const std::string& directory,
                                         const std::string& purpose) {
  make_folder(comm, directory);
  std::unique_ptr<FileLock> lock;
  comm.on_root([&] {
    lock = std::make_unique<FileLock>(fmt::format("{}/.{}.lock", directory, purpose),
                                      fmt::format("the {} directory {}", purpose, directory));
  });
  return lock;
}

}  // namespace lockstep
