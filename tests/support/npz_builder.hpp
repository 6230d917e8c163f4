#pragma once

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "support/helpers.hpp"

namespace lockstep::test {

/// A float64 array in C order. `shape` is a Python tuple without its parentheses, such as "2, 4".
struct NpyArray {
  std::string shape;
  std::vector<double> values;
};
using NpyArrays = std::map<std::string, NpyArray>;

inline std::string encode_npy(const NpyArray& array) {
  const std::string header = fmt::format(
      "{:<117}\n", fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}), }}", array.shape));
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2}", '\0', static_cast<char>(header.size()), header)
      .append(reinterpret_cast<const char*>(array.values.data()), array.values.size() * sizeof(double));
}

/// Collective: writes `arrays` as the members of a tar archive, which is read like an .npz. Returns its path.
inline std::string write_array_archive(const Folder& directory, const NpyArrays& arrays) {
  constexpr size_t block_size = 512;
  std::string archive;
  for (const auto& [name, array] : arrays) {
    const std::string content = encode_npy(array);
    std::string header(block_size, '\0');
    const auto set_field = [&](size_t offset, const std::string& text) {
      header.replace(offset, text.size(), text);
    };
    set_field(0, name + ".npy");
    set_field(100, "0000644");
    set_field(124, fmt::format("{:011o}", content.size()));
    set_field(148, "        0");  // a blank checksum, and the type of a regular file
    set_field(148, fmt::format("{:07o}", std::accumulate(header.begin(), header.end(), 0)));
    archive += header + content;
    archive.resize((archive.size() + block_size - 1) / block_size * block_size);
  }
  return directory.write("arrays.tar", archive.append(2 * block_size, '\0'));
}

}  // namespace lockstep::test
