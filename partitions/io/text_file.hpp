#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "partitions/io/input_file.hpp"
#include "partitions/mpi/communicator.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {

/// What is wrong with the line being read. `Lines::for_each` adds the file and the line number.
struct BadLine : InputError {
  using InputError::InputError;
};

/// A run of whole lines.
struct Lines {
  std::string_view text;
  int64_t number = 1;  // of the next line
  char terminator = '\n';

  bool empty() const { return text.empty(); }
  /// Takes the next line, without its ending.
  std::string_view next() {
    const size_t end = std::min(text.find(terminator), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    ++number;
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
  }

  /// Calls `read(line)` until the lines end or, if it returns a bool, until that is false.
  template <class Read>
  void for_each(const std::string& label, const Read& read) {
    try {
      while (!empty()) {
        if constexpr (std::is_void_v<decltype(read(text))>) {
          read(next());
        } else if (!read(next())) {
          return;
        }
      }
    } catch (const BadLine& problem) {
      throw InputError("{}, line {}: {}", label, number - 1, problem.what());
    }
  }
};

std::string_view without_byte_order_mark(std::string_view text);

/// A UTF-8 text of which every rank sees the beginning and parses its own consecutive lines.
class TextFile {
 public:
  /// Collective.
  TextFile(const Communicator& comm, const InputFile& file);

  const Communicator& comm() const { return comm_; }
  const std::string& label() const { return label_; }
  /// The whole lines in about the first megabyte.
  Lines head() const { return {head_, 1, terminator_}; }

  /// Collective: calls `read(state, line)` for this rank's lines from line `first` on. Threads take
  /// consecutive pieces, each with its own state; the states are returned in order.
  template <class State, class Read>
  std::vector<State> parse(int64_t first, const Read& read) const {
    std::vector<State> states(pieces_.size());
    for_each_piece(first, [&](size_t piece, Lines& lines) {
      State state{};  // on this thread's stack, so that no cache line is shared
      lines.for_each(label_, [&](std::string_view line) { read(state, line); });
      states[piece] = std::move(state);
    });
    return states;
  }

  /// Collective: `read(piece, lines)` for each of this rank's pieces, in parallel.
  void for_each_piece(int64_t first, const std::function<void(size_t, Lines&)>& read) const;
  size_t piece_count() const { return pieces_.size(); }

 private:
  void cut_pieces(std::string_view own);

  Communicator comm_;
  std::string label_;
  std::string head_;
  char terminator_ = '\n';
  std::unique_ptr<FileBytes> mapped_;
  Array<char> unpacked_;
  std::vector<Lines> pieces_;
};

/// The blank-separated words of a line.
class Words {
 public:
  explicit Words(std::string_view line) : rest_(trimmed(line)) {}

  bool empty() const { return rest_.empty(); }
  /// The next word, or "" at the end.
  std::string_view next() {
    size_t end = 0;
    while (end < rest_.size() && !is_blank(rest_[end])) ++end;
    const std::string_view word = rest_.substr(0, end);
    while (end < rest_.size() && is_blank(rest_[end])) ++end;
    rest_.remove_prefix(end);
    return word;
  }
  /// These throw BadLine, naming `what`.
  int64_t integer(std::string_view what, int64_t least, int64_t most = std::numeric_limits<int64_t>::max());
  double real(std::string_view what);
  void expect_end() const;

 private:
  std::string_view rest_;
};

/// A finite number, or BadLine.
double finite_number(std::string_view word, std::string_view what);

}  // namespace lockstep
