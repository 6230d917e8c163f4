#include "partitions/io/text_file.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "partitions/mpi/ranges.hpp"
#include "partitions/support/drain.hpp"

namespace lockstep {
namespace {

constexpr size_t chunk_bytes = size_t{1} << 20;

/// Part `part` of `parts`, cut where lines end.
std::string_view whole_lines(std::string_view text, size_t part, size_t parts, char terminator) {
  const auto cut = [&](size_t i) {
    if (i == 0) return i;
    const size_t end = text.find(terminator, text.size() / parts * i);
    return i == parts || end == std::string_view::npos ? text.size() : end + 1;
  };
  return text.substr(cut(part), cut(part + 1) - cut(part));
}

/// A compressed file's length is unknown until its end, so the ranks keep its chunks of lines in turn.
class DealtChunks {
 public:
  DealtChunks(const Communicator& comm, ByteStream& stream, char terminator, const std::string& label)
      : comm_(comm) {
    Array<char> pending;
    for (bool more = true; more;) {
      more = stream.append_to(pending, chunk_bytes);
      const size_t fresh = more ? pending.size() - chunk_bytes : 0;
      const size_t last = as_text(pending).substr(fresh).rfind(terminator);
      if (more && last == std::string_view::npos) continue;
      const size_t end = more ? fresh + last + 1 : pending.size();
      std::string_view chunk = as_text(pending).substr(0, end);
      if (sizes_.empty()) chunk = without_byte_order_mark(chunk);
      if (keeper_of(sizes_.size()) == comm.rank()) {
        require_memory(2.0 * static_cast<double>(kept_.size()) * comm.ranks_on_host(), label);
        append(kept_, chunk);
      }
      sizes_.push_back(chunk.size());
      pending.erase(pending.begin(), pending.begin() + static_cast<std::ptrdiff_t>(end));
    }
  }

  /// Collective: gives each rank consecutive chunks.
  Array<char> own_lines() && {
    if (comm_.size() == 1) return std::move(kept_);
    const Ranges chunks = Ranges::even(comm_, static_cast<int64_t>(sizes_.size()));
    Array<char> own(std::reduce(sizes_.begin() + chunks.begin(), sizes_.begin() + chunks.end()));
    Drain drain(kept_);
    Transfers transfers;
    for (size_t chunk = 0, sent = 0, received = 0; chunk < sizes_.size(); ++chunk) {
      const size_t size = sizes_[chunk];
      const int owner = chunks.owner(static_cast<int64_t>(chunk));
      if (owner == comm_.rank())
        transfers.receive(keeper_of(chunk), own.data() + std::exchange(received, received + size), size);
      if (keeper_of(chunk) == comm_.rank())
        transfers.send(owner, kept_.data() + std::exchange(sent, sent + size), size);
      transfers.wait();
      drain.release_before(sent);
    }
    return own;
  }

 private:
  int keeper_of(size_t chunk) const { return static_cast<int>(chunk % comm_.size()); }

  Communicator comm_;
  Array<char> kept_;
  std::vector<size_t> sizes_;  // of all ranks' chunks
};

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

TextFile::TextFile(const Communicator& comm, const InputFile& file) : comm_(comm), label_(file.label()) {
  std::optional<DealtChunks> chunks;
  comm.together([&] {
    head_ = first_bytes(file, chunk_bytes);
    const bool complete = head_.size() < chunk_bytes;
    head_ = without_byte_order_mark(head_);
    if (head_.contains('\0')) {
      throw InputError("{} is not UTF-8 text; if it is UTF-16, save it as UTF-8", label_);
    }
    if (!head_.contains('\n') && head_.contains('\r')) terminator_ = '\r';
    if (!complete) head_.resize(head_.rfind(terminator_) + 1);
    ByteStream stream(file);
    if (stream.is_plain()) {
      mapped_ = std::make_unique<FileBytes>(file);
    } else {
      chunks.emplace(comm, stream, terminator_, label_);
    }
  });
  if (chunks) unpacked_ = std::move(*chunks).own_lines();
  cut_pieces(
      chunks ? as_text(unpacked_)
             : whole_lines(without_byte_order_mark(mapped_->view()), comm.rank(), comm.size(), terminator_));
}

void TextFile::cut_pieces(std::string_view own) {
  pieces_.resize(std::min<size_t>(thread_count(), own.size() / chunk_bytes + 1));
  on_threads(static_cast<int>(pieces_.size()), [&](int piece) {
    const std::string_view text = whole_lines(own, piece, pieces_.size(), terminator_);
    pieces_[piece] = {text, std::count(text.begin(), text.end(), terminator_), terminator_};
  });
  size_t lines = 0;
  for (const Lines& piece : pieces_) lines += piece.number;
  int64_t next = Ranges::of_counts(comm_, lines).begin() + 1;
  for (Lines& piece : pieces_) next += std::exchange(piece.number, next);
}

void TextFile::for_each_piece(int64_t first, const std::function<void(size_t, Lines&)>& read) const {
  comm_.together([&] {
    on_threads(static_cast<int>(pieces_.size()), [&](int piece) {
      Lines lines = pieces_[piece];
      while (!lines.empty() && lines.number < first) lines.next();
      read(piece, lines);
    });
  });
}

int64_t Words::integer(std::string_view what, int64_t least, int64_t most) {
  const std::string_view word = next();
  if (word.empty()) throw BadLine("the {} is missing", what);
  const auto value = to_integer(word);
  if (!value) throw BadLine("the {} {} is not a whole number of at most 63 bits", what, in_quotes(word));
  if (*value < least) throw BadLine("the {} {} is below {}", what, *value, least);
  if (*value > most) throw BadLine("the {} {} is out of the range {}..{}", what, *value, least, most);
  return *value;
}

double Words::real(std::string_view what) { return finite_number(next(), what); }

void Words::expect_end() const {
  if (!empty()) throw BadLine("unexpected {} at the end of the line", in_quotes(rest_));
}

double finite_number(std::string_view word, std::string_view what) {
  if (word.empty()) throw BadLine("the {} is missing", what);
  const auto value = to_real(word);
  if (!value || !std::isfinite(*value))
    throw BadLine("the {} {} is not a finite number", what, in_quotes(word));
  return *value;
}

}  // namespace lockstep
