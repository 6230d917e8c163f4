#include "partitions/io/input_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr size_t block_bytes = size_t{1} << 18;
using Archive = std::unique_ptr<archive, decltype(&archive_read_free)>;

[[noreturn]] void fail(archive* reader, const std::string& label) {
  const char* const cause = archive_error_string(reader);
  throw InputError("{}: damaged or truncated ({})", label, cause != nullptr ? cause : "cannot be unpacked");
}

/// Sets this thread's character set to UTF-8 while it exists. libarchive converts member names to the current
/// character set, and returns no name if that fails.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale() {
    static const locale_t utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8_locale);
  }
  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;
  ~ScopedUtf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

/// The next entry, or null at the end.
archive_entry* next_entry(archive* reader, const std::string& label) {
  const ScopedUtf8Locale locale;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  if (status == ARCHIVE_EOF) return nullptr;
  if (status < ARCHIVE_WARN) fail(reader, label);
  return entry;
}

constexpr std::string_view gzip_magic = "\x1f\x8b";

/// Feeds one reader's current entry to another reader. It unpacks gzip itself, because libarchive does not
/// verify gzip's checksum.
class Feed {
 public:
  /// `reader` takes over `source`.
  static void connect(Archive source, archive* reader, const std::string& label) {
    const auto read = [](archive* consumer, void* feed, const void** block) {
      return static_cast<Feed*>(feed)->next_block(consumer, block);
    };
    const auto close = [](archive* /*consumer*/, void* feed) {
      delete static_cast<Feed*>(feed);
      return ARCHIVE_OK;
    };
    if (archive_read_open(reader, new Feed(std::move(source)), nullptr, read, close) != ARCHIVE_OK)
      fail(reader, label);
  }

  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() { inflateEnd(&gzip_); }

 private:
  explicit Feed(Archive source) : source_(std::move(source)) {}

  la_ssize_t next_block(archive* consumer, const void** block) {
    *block = output_.data();
    gzip_.next_out = output_.data();
    gzip_.avail_out = block_bytes;
    while (gzip_.avail_out > 0) {
      if (gzip_.avail_in == 0) {
        const la_ssize_t count = archive_read_data(source_.get(), input_.data(), block_bytes);
        if (count < 0) archive_copy_error(consumer, source_.get());
        if (std::exchange(at_start_, false) && count > 1 &&
            std::memcmp(input_.data(), gzip_magic.data(), 2) == 0)
          is_gzip_ = inflateInit2(&gzip_, 16 + MAX_WBITS) == Z_OK;
        if (count < 0 || !is_gzip_) {
          *block = input_.data();
          return count;
        }
        if (count == 0 && gzip_.total_in == 0) break;
        gzip_.next_in = input_.data();
        gzip_.avail_in = static_cast<uInt>(count);
      }
      // Several gzip streams may follow each other, and zeros may pad the last.
      if (gzip_.total_in == 0 && *gzip_.next_in == 0) {
        ++gzip_.next_in;
        --gzip_.avail_in;
      } else if (const int status = inflate(&gzip_, Z_NO_FLUSH); status == Z_STREAM_END) {
        inflateReset(&gzip_);
      } else if (status != Z_OK) {
        archive_set_error(consumer, EILSEQ, "gzip: %s", gzip_.msg != nullptr ? gzip_.msg : "unexpected end");
        return ARCHIVE_FATAL;
      }
    }
    return static_cast<la_ssize_t>(block_bytes - gzip_.avail_out);
  }

  Archive source_;
  Array<Bytef> input_ = Array<Bytef>(block_bytes);
  Array<Bytef> output_ = Array<Bytef>(block_bytes);
  z_stream gzip_{};
  bool at_start_ = true;
  bool is_gzip_ = false;
};

/// Takes whatever is no archive for one entry.
Archive raw_reader() {
  Archive reader(archive_read_new(), archive_read_free);
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  return reader;
}

Archive unpacking_reader() {
  Archive reader = raw_reader();
  for (const int filter : {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD})
    archive_read_support_filter_by_code(reader.get(), filter);
  return reader;
}

bool is_gzip(const std::string& path) {
  std::string start(gzip_magic.size(), ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start == gzip_magic;
}

/// The names of what lies in the same folder, sorted.
std::vector<std::string> names_beside(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& entry :
       fs::directory_iterator(path.has_parent_path() ? path.parent_path() : ".", unreadable))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Archive open_path(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) {
    const int cause = errno;
    const auto near =
        cause == ENOENT ? nearest_name(fs::path(path).filename().native(), names_beside(path)) : std::nullopt;
    throw InputError("cannot read {}: {}{}", path, std::strerror(cause),
                     near ? fmt::format("; did you mean {}?", in_quotes(*near)) : "");
  }
  if (!fs::is_regular_file(path)) throw InputError("cannot read {}: it is not a regular file", path);
  const auto opened = [&](Archive reader) {
    if (archive_read_open_filename(reader.get(), path.c_str(), block_bytes) != ARCHIVE_OK)
      fail(reader.get(), path);
    return reader;
  };
  Archive reader = unpacking_reader();
  archive_read_support_format_zip(reader.get());
  archive_read_support_format_tar(reader.get());
  // Past tar's end mark, up to the checksum of what compresses it.
  archive_read_set_format_option(reader.get(), "tar", "read_concatenated_archives", "1");
  if (!is_gzip(path)) return opened(std::move(reader));
  Archive file = opened(raw_reader());
  next_entry(file.get(), path);
  Feed::connect(std::move(file), reader.get(), path);
  return reader;
}

std::string get_member_name(archive_entry* entry, const std::string& label) {
  const ScopedUtf8Locale locale;
  const char* const name = archive_entry_pathname(entry);
  if (name == nullptr) throw InputError("{}: a member's name is not valid in its declared encoding", label);
  return name;
}

bool is_hidden(const fs::path& relative) {
  return std::any_of(relative.begin(), relative.end(), [](const fs::path& part) {
    return (part.native().starts_with('.') && part != "." && part != "..") || part == "__MACOSX";
  });
}

std::vector<InputFile> list_members(const std::string& path) {
  const Archive reader = open_path(path);
  archive_entry* entry = next_entry(reader.get(), path);
  if (entry == nullptr || archive_format(reader.get()) == ARCHIVE_FORMAT_RAW) return {{path}};
  std::vector<InputFile> members;
  for (; entry != nullptr; entry = next_entry(reader.get(), path)) {
    const std::string name = get_member_name(entry, path);
    if (archive_entry_filetype(entry) == AE_IFREG && !is_hidden(name)) members.push_back({path, name});
  }
  return members;
}

std::vector<InputFile> list_folder(const std::string& path) {
  constexpr int deepest = 4;
  std::vector<InputFile> files;
  const auto options =
      fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
  for (auto entry = fs::recursive_directory_iterator(path, options); entry != fs::end(entry); ++entry) {
    const bool hidden = is_hidden(entry->path().filename());
    if (hidden || entry.depth() == deepest) entry.disable_recursion_pending();
    if (!hidden && entry->is_regular_file()) files.push_back({entry->path().string()});
  }
  return files;
}

}  // namespace

std::string InputFile::plain_path() const {
  std::string name = lowercase(member.empty() ? path : member);
  for (const std::string_view suffix : {".gz", ".bz2", ".xz", ".zst"}) {
    if (name.ends_with(suffix)) name.resize(name.size() - suffix.size());
  }
  return name;
}

std::string InputFile::plain_name() const { return fs::path(plain_path()).filename(); }

std::vector<InputFile> list_files(const std::string& path) {
  std::error_code unreadable;
  std::vector<InputFile> files = fs::is_directory(path, unreadable) ? list_folder(path) : list_members(path);
  std::ranges::sort(files, {}, &InputFile::label);
  return files;
}

std::optional<InputFile> find_sibling(const InputFile& file, const std::string& plain_name) {
  std::vector<InputFile> candidates;
  if (file.member.empty()) {
    for (const std::string& name : names_beside(file.path))
      candidates.push_back({fs::path(file.path).replace_filename(name)});
  } else {
    candidates = list_files(file.path);
  }
  const fs::path wanted = fs::path(file.plain_path()).replace_filename(plain_name);
  for (const InputFile& candidate : candidates) {
    if (fs::path(candidate.plain_path()) == wanted) return candidate;
  }
  return std::nullopt;
}

void ByteStream::Close::operator()(archive* reader) const { archive_read_free(reader); }

ByteStream::ByteStream(const InputFile& file) : label_(file.label()) {
  Archive reader = open_path(file.path);
  archive_entry* entry = next_entry(reader.get(), label_);
  is_plain_ = archive_format(reader.get()) == ARCHIVE_FORMAT_RAW && archive_filter_count(reader.get()) == 1 &&
              !is_gzip(file.path);
  if (!file.member.empty()) {
    while (entry != nullptr && get_member_name(entry, label_) != file.member)
      entry = next_entry(reader.get(), label_);
    if (entry == nullptr) throw InputError("{} does not exist", label_);
    Archive whole = std::exchange(reader, unpacking_reader());
    Feed::connect(std::move(whole), reader.get(), label_);
    entry = next_entry(reader.get(), label_);
  }
  reader_.reset(entry != nullptr ? reader.release() : nullptr);
}

size_t ByteStream::read(char* into, size_t count) {
  size_t filled = 0;
  while (filled < count && reader_) {
    const la_ssize_t got = archive_read_data(reader_.get(), into + filled, count - filled);
    if (got < 0) fail(reader_.get(), label_);
    if (got == 0) reader_.reset();
    filled += static_cast<size_t>(got);
  }
  return filled;
}

bool ByteStream::append_to(Array<char>& bytes, size_t count) {
  // In growing steps, so that a short file never takes the memory of a long one.
  constexpr size_t first_step = 512;
  for (const size_t wanted = bytes.size() + count; bytes.size() < wanted;) {
    const size_t before = bytes.size();
    const size_t step = std::min(wanted - before, std::max(first_step, before));
    if (before + step > bytes.capacity()) require_memory(3.0 * static_cast<double>(before), label_);
    bytes.resize(before + step);
    bytes.resize(before + read(bytes.data() + before, step));
    if (bytes.size() < before + step) return false;
  }
  return true;
}

FileBytes::FileBytes(const InputFile& file) {
  ByteStream stream(file);
  if (!stream.is_plain()) {
    while (stream.append_to(copy_, block_bytes)) {
    }
    view_ = as_text(copy_);
    return;
  }
  const size_t size = fs::file_size(file.path);
  const int descriptor = open(file.path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (mapping == MAP_FAILED) throw InputError("cannot read {}: {}", file.path, std::strerror(cause));
  mapping_ = mapping;
  view_ = {static_cast<const char*>(mapping), size};
}

FileBytes::~FileBytes() {
  if (mapping_ != nullptr) munmap(mapping_, view_.size());
}

std::string first_bytes(const InputFile& file, size_t count) {
  Array<char> bytes;
  ByteStream(file).append_to(bytes, count);
  return {bytes.begin(), bytes.end()};
}

}  // namespace lockstep
