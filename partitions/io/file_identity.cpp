#include "partitions/io/file_identity.hpp"

#include <sys/stat.h>
#include <xxhash.h>

#include <filesystem>
#include <fstream>

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

bool is_descriptor_link(const std::filesystem::path& resolved_path) {
  std::error_code error;
  const std::filesystem::path directory = resolved_path.parent_path();
  return directory.filename() == "fd" && directory == std::filesystem::canonical("/proc/self/fd", error);
}

}  // namespace

std::string resolve_path(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int max_link_count = 40;  // Linux's own limit
  std::error_code error;
  fs::path current = fs::current_path(error) / path;
  for (int link_count = 0; link_count < max_link_count; ++link_count) {
    if (!current.has_filename()) current = current.parent_path();
    const fs::path directory = fs::weakly_canonical(current.parent_path(), error);
    if (error) break;
    current = (directory / current.filename()).lexically_normal();
    if (is_descriptor_link(current) || !fs::is_symlink(current, error)) break;
    current = directory / fs::read_symlink(current, error);
  }
  return current.has_filename() ? current : current.parent_path();
}

std::optional<int> find_descriptor(const std::string& path) {
  const std::filesystem::path resolved_path = resolve_path(path);
  if (!is_descriptor_link(resolved_path)) return std::nullopt;
  return to_integer(resolved_path.filename().native()).transform([](int64_t number) {
    return checked_cast<int>(number, "the file descriptor");
  });
}

std::string get_file_key(const std::string& path) {
  std::string resolved_path = resolve_path(path);
  struct stat status{};
  if (stat(resolved_path.c_str(), &status) != 0) return resolved_path;
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
}

uint64_t hash_file(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return 0;
  std::ifstream file(path, std::ios::binary);
  std::string block(size_t{1} << 16, '\0');
  uint64_t hash = 0;
  while (file) {
    file.read(block.data(), std::ssize(block));
    hash = XXH3_64bits_withSeed(block.data(), file.gcount(), hash);
  }
  return hash;
}

}  // namespace lockstep
