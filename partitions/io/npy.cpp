#include "partitions/io/npy.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "partitions/io/output_file.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

static_assert(std::endian::native == std::endian::little, "binary files are little-endian");
constexpr std::string_view magic = "\x93NUMPY";

class NpyReader {
 public:
  explicit NpyReader(const InputFile& file) : stream_(file), label_(file.label()) {
    const std::string_view start = take(magic.size() + 2);
    if (!start.starts_with(magic)) throw InputError("{} is not a NumPy array", label_);
    uint32_t length = 0;
    const std::string_view length_bytes = take(start[magic.size()] == 1 ? 2 : 4);
    std::memcpy(&length, length_bytes.data(), length_bytes.size());
    if (length > batch) throw InputError("{}: its header is damaged", label_);
    const std::string header(take(length));
    type_ = between(header, "'descr'", '\'', '\'');
    column_major = header.find("'fortran_order': True") != std::string::npos;
    const std::vector<std::string> sizes = split(between(header, "'shape'", '(', ')'), ',');
    if (sizes.size() > 2) throw InputError("{} has {} axes; at most 2 are read", label_, sizes.size());
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      shape[axis] = to_integer(sizes[axis]).value_or(-1);
      if (shape[axis] < 0) throw InputError("{}: its shape is damaged", label_);
    }
  }

  /// Reads the next `count` elements, and hands `keep` those from `begin` up to `end` of them.
  template <class T, class Keep>
  void read(size_t count, size_t begin, size_t end, const Keep& keep) {
    with_stored_type([&]<class Stored>(Stored /*type*/) {
      for (size_t done = 0; done < count; done += batch) {
        const size_t size = std::min(batch, count - done);
        const char* const bytes = take(size * sizeof(Stored)).data();
        for (size_t i = std::max(begin, done); i < std::min(end, done + size); ++i) {
          Stored value;
          std::memcpy(&value, bytes + (i - done) * sizeof(Stored), sizeof value);
          keep(convert<T>(value));
        }
      }
    });
  }

  /// Reaching the end also verifies the checksum of a compressed file.
  void expect_end() {
    if (stream_.append_to(buffer_, 1)) throw InputError("{} is longer than its shape says", label_);
  }

  std::array<int64_t, 2> shape{1, 1};
  bool column_major = false;

 private:
  static constexpr size_t batch = size_t{1} << 16;

  std::string_view take(size_t bytes) {
    buffer_.clear();
    if (!stream_.append_to(buffer_, bytes)) throw InputError("{} is truncated", label_);
    return as_text(buffer_);
  }

  std::string between(const std::string& header, std::string_view key, char open, char close) const {
    const size_t found = header.find(key);
    const size_t begin = found == std::string::npos ? found : header.find(open, found + key.size());
    const size_t end = begin == std::string::npos ? begin : header.find(close, begin + 1);
    if (end == std::string::npos) throw InputError("{}: its header has no {}", label_, key);
    return header.substr(begin + 1, end - begin - 1);
  }

  template <class T, class Stored>
  T convert(Stored value) const {
    if constexpr (std::is_integral_v<T> && std::is_floating_point_v<Stored>) {
      if (!(std::abs(value) < 0x1p62) || value != std::floor(value)) {
        throw InputError("{} holds {} where a whole number is expected", label_, value);
      }
    }
    return static_cast<T>(value);
  }

  template <class Use>
  void with_stored_type(const Use& use) const {
    const auto attempt = [&](std::string_view code, auto type) { return type_ == code && (use(type), true); };
    if (!(attempt("|b1", uint8_t{}) || attempt("|u1", uint8_t{}) || attempt("|i1", int8_t{}) ||
          attempt("<i2", int16_t{}) || attempt("<u2", uint16_t{}) || attempt("<i4", int32_t{}) ||
          attempt("<u4", uint32_t{}) || attempt("<i8", int64_t{}) || attempt("<u8", uint64_t{}) ||
          attempt("<f4", float{}) || attempt("<f8", double{}))) {
      throw InputError("{} has the type {}; save it as bool, integers, float32 or float64", label_,
                       in_quotes(type_));
    }
  }

  ByteStream stream_;
  std::string label_;
  std::string type_;
  Array<char> buffer_;
};

}  // namespace

template <class T>
Table<T> read_npy(const Communicator& comm, const InputFile& file, int axis) {
  Table<T> table;
  comm.together([&] {
    NpyReader reader(file);
    table.rows = Ranges::even(comm, reader.shape[axis]);
    table.width = static_cast<size_t>(reader.shape[1 - axis]);
    const size_t rows = table.rows.count();
    const size_t width = table.width;
    require_memory((static_cast<double>(rows) + 1) * (static_cast<double>(width) + 1) * sizeof(T),
                   fmt::format("{}, of shape {} x {},", file.label(), reader.shape[0], reader.shape[1]));
    table.values.resize(rows * width);
    const auto total = static_cast<size_t>(table.rows.total());
    const auto begin = static_cast<size_t>(table.rows.begin());
    if (reader.column_major == (axis == 1)) {
      T* next = table.values.data();
      reader.read<T>(total * width, begin * width, (begin + rows) * width, [&](T value) { *next++ = value; });
    } else {
      for (size_t column = 0; column < width && total > 0; ++column) {
        size_t row = 0;
        reader.read<T>(total, begin, begin + rows,
                       [&](T value) { table.values[row++ * width + column] = value; });
      }
    }
    reader.expect_end();
  });
  return table;
}

std::array<int64_t, 2> read_npy_shape(const Communicator& comm, const InputFile& file) {
  std::array<int64_t, 2> shape{};
  comm.together([&] { shape = NpyReader(file).shape; });
  return shape;
}

template <class T>
void write_npy(const Communicator& comm, const std::string& path, const Table<T>& table, bool flat) {
  std::string header = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({},{}), }}",
                                   std::is_integral_v<T> ? 'i' : 'f', sizeof(T), table.rows.total(),
                                   flat ? "" : fmt::format(" {}", table.width));
  constexpr size_t alignment = 64;
  header.append(alignment - 1 - (magic.size() + 4 + header.size()) % alignment, ' ').push_back('\n');
  write_file(comm, path,
             fmt::format("{}\x01{}{}{}{}", magic, '\0', static_cast<char>(header.size()), '\0', header),
             bytes_of(table.values));
}

template Table<int64_t> read_npy(const Communicator&, const InputFile&, int);
template Table<float> read_npy(const Communicator&, const InputFile&, int);
template Table<double> read_npy(const Communicator&, const InputFile&, int);
template void write_npy(const Communicator&, const std::string&, const Table<int64_t>&, bool);
template void write_npy(const Communicator&, const std::string&, const Table<float>&, bool);
template void write_npy(const Communicator&, const std::string&, const Table<double>&, bool);

}  // namespace lockstep
