#include "partitions/io/output_file.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zstd.h>

#include <cstring>
#include <filesystem>

#include "partitions/io/file_identity.hpp"
#include "partitions/io/input_file.hpp"
#include "partitions/io/output_target.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

namespace fs = std::filesystem;

class OutputFile::Writer {
 public:
  explicit Writer(const std::string& path) : path_(path), target_(path) {}

  void write(std::string_view bytes) {
    if (!archive_) open_archive();
    zstd_ ? compress_zstd(bytes, ZSTD_e_continue) : write_to_archive(bytes);
  }

  void commit() {
    write({});
    if (zstd_) compress_zstd({}, ZSTD_e_end);
    require_success(archive_write_close(archive_.get()) == ARCHIVE_OK && target_.commit());
  }

 private:
  void open_archive() {
    archive_.reset(archive_write_new());
    const std::string name = lowercase(path_);
    for (const auto& [suffix, filter] : {std::pair{".gz", "gzip"}, {".bz2", "bzip2"}, {".xz", "xz"}}) {
      if (name.ends_with(suffix))
        require_success(archive_write_add_filter_by_name(archive_.get(), filter) == ARCHIVE_OK);
    }
    if (name.ends_with(".zst")) {  // libarchive's zstd filter writes no checksum
      zstd_.reset(ZSTD_createCCtx());
      require_success(zstd_ &&
                      ZSTD_isError(ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1)) == 0);
    }
    archive_write_set_format_raw(archive_.get());
    archive_write_set_bytes_per_block(archive_.get(), 0);
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    require_success(archive_write_open_fd(archive_.get(), target_.get_descriptor()) == ARCHIVE_OK &&
                    archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
  }

  void compress_zstd(std::string_view bytes, ZSTD_EndDirective directive) {
    Array<char> block(ZSTD_CStreamOutSize());
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    for (bool is_done = false; !is_done;) {
      ZSTD_outBuffer output{block.data(), block.size(), 0};
      const size_t pending_bytes = ZSTD_compressStream2(zstd_.get(), &output, &input, directive);
      if (ZSTD_isError(pending_bytes) != 0)
        throw RunError("cannot compress {}: {}", path_, ZSTD_getErrorName(pending_bytes));
      write_to_archive({block.data(), output.pos});
      is_done = directive == ZSTD_e_end ? pending_bytes == 0 : input.pos == input.size;
    }
  }

  void write_to_archive(std::string_view bytes) {
    while (!bytes.empty()) {
      const la_ssize_t written = archive_write_data(archive_.get(), bytes.data(), bytes.size());
      require_success(written > 0);
      bytes.remove_prefix(static_cast<size_t>(written));
    }
  }

  void require_success(bool succeeded) const {
    if (!succeeded) throw RunError("cannot write {}: {}", path_, std::strerror(errno));
  }

  std::string path_;
  OutputTarget target_;
  std::unique_ptr<archive, decltype(&archive_write_free)> archive_{nullptr, archive_write_free};
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{nullptr, ZSTD_freeCCtx};
};

OutputFile::OutputFile(const Communicator& comm, const std::string& path) : comm_(comm) {
  comm_.on_root([&] { writer_ = std::make_unique<Writer>(path); });
}

OutputFile::~OutputFile() = default;

void OutputFile::write_once(std::string_view bytes) {
  comm_.on_root([&] { writer_->write(bytes); });
}

void OutputFile::write_in_turn(std::string_view bytes) {
  write_once(bytes);
  Array<char> received;
  for (int rank = 1; rank < comm_.size(); ++rank) {
    Transfers transfers;
    if (comm_.rank() == rank) transfers.send(0, bytes.data(), bytes.size());
    if (comm_.is_root()) Transfers::receive_unsized(rank, received);
    transfers.wait();
    write_once(as_text(received));
  }
}

void OutputFile::commit() {
  comm_.on_root([&] { writer_->commit(); });
}

void write_file(const Communicator& comm, const std::string& path, std::string_view bytes) {
  OutputFile file(comm, path);
  file.write_once(bytes);
  file.commit();
}

void write_file(const Communicator& comm, const std::string& path, std::string_view head,
                std::string_view rows) {
  OutputFile file(comm, path);
  file.write_once(head);
  file.write_in_turn(rows);
  file.commit();
}

void require_writable(const Communicator& comm, const std::string& path) {
  comm.on_root([&] {
    std::error_code error;
    if (!fs::is_fifo(path, error) || find_descriptor(path)) {
      const OutputTarget probe(path);
    } else if (access(path.c_str(), W_OK) != 0) {  // closing a named pipe would end its reader's input
      throw InputError("cannot write {}: {}", path, std::strerror(errno));
    }
  });
}

std::string get_suffix(const std::string& path) {
  const std::string name = InputFile{path}.plain_name();
  return name.substr(std::min(name.rfind('.'), name.size()));
}

char get_table_delimiter(const std::string& path) { return get_suffix(path) == ".tsv" ? '\t' : ','; }

void make_folder(const Communicator& comm, const std::string& path) {
  comm.on_root([&] {
    std::error_code problem;
    fs::create_directories(path, problem);
    if (problem) throw InputError("cannot create the folder {}: {}", path, problem.message());
  });
}

}  // namespace lockstep
