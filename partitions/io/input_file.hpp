#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "partitions/support/array.hpp"

struct archive;

namespace lockstep {

/// A file, or a member of an archive. Either may be compressed with gzip, bzip2, xz or zstd.
struct InputFile {
  std::string path;
  std::string member = {};

  /// How messages name it.
  std::string label() const { return member.empty() ? path : path + ":" + member; }
  /// In lower case and without the suffix of a compression: all folders, or the last part only.
  std::string plain_path() const;
  std::string plain_name() const;
};

/// The files under a folder or in an archive, sorted, without hidden ones; for any other file, that file.
std::vector<InputFile> list_files(const std::string& path);

/// The file in the same folder or archive that has this `plain_name`.
std::optional<InputFile> find_sibling(const InputFile& file, const std::string& plain_name);

/// The decompressed bytes of a file, front to back. Checksums are verified when the end is reached.
class ByteStream {
 public:
  explicit ByteStream(const InputFile& file);

  /// Whether the bytes lie on disk as they are, so that parts can be read without the rest.
  bool is_plain() const { return is_plain_; }
  /// Appends up to `count` bytes, and says whether there were that many.
  bool append_to(Array<char>& bytes, size_t count);

 private:
  struct Close {
    void operator()(archive* reader) const;
  };

  /// Returns fewer than `count` only at the end.
  size_t read(char* into, size_t count);

  std::string label_;
  std::unique_ptr<archive, Close> reader_;  // null at the end
  bool is_plain_ = false;
};

/// The whole content of a file. A plain file is mapped, so only the parts looked at are read.
class FileBytes {
 public:
  explicit FileBytes(const InputFile& file);
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;
  ~FileBytes();

  std::string_view view() const { return view_; }

 private:
  Array<char> copy_;
  void* mapping_ = nullptr;
  std::string_view view_;
};

/// The first `count` bytes of a file, or all of a shorter one.
std::string first_bytes(const InputFile& file, size_t count);

}  // namespace lockstep
