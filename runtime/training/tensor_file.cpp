#include "runtime/training/tensor_file.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <cmath>
#include <cstring>

#include "partitions/io/input_file.hpp"
#include "partitions/io/output_file.hpp"
#include "partitions/support/errors.hpp"
#include "partitions/support/json.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

constexpr const char* checksum_key = "lockstep.checksum";

std::string checksum_of(const TensorFile& file) {
  uint64_t hash = 0;
  const auto add = [&](std::string_view bytes) {
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  };
  for (const auto& [key, value] : file.metadata) {
    add(key);
    add(value);
  }
  for (const auto& [name, tensor] : file.tensors) {
    add(name);
    add(bytes_of(tensor.values));
  }
  return fmt::format("{:016x}", hash);
}

template <class Stored>
Array<float> floats_from(std::string_view bytes) {
  Array<float> values(bytes.size() / sizeof(Stored));
  for (size_t i = 0; i < values.size(); ++i) {
    Stored value;
    std::memcpy(&value, bytes.data() + i * sizeof value, sizeof value);
    values[i] = static_cast<float>(value);
  }
  return values;
}

void add_tensor(TensorFile& file, const std::string& name, const SortedJson& entry, std::string_view data) {
  const auto type = entry.at("dtype").get<std::string>();
  if (type.starts_with('I')) return;
  if (type != "F32" && type != "F64") {
    throw InputError("{}: the tensor {} is of type {}; save it as float32", file.label, in_quotes(name),
                     in_quotes(type));
  }
  TensorFile::Tensor tensor{entry.at("shape").get<std::vector<size_t>>(), {}};
  const auto [begin, end] = entry.at("data_offsets").get<std::array<size_t, 2>>();
  double bytes = type == "F32" ? 4 : 8;
  for (const size_t size : tensor.shape) bytes *= static_cast<double>(size);
  if (begin > end || end > data.size() || bytes != static_cast<double>(end - begin)) {
    throw InputError("{} is damaged or truncated at the tensor {}", file.label, in_quotes(name));
  }
  data = data.substr(begin, end - begin);
  tensor.values = type == "F32" ? floats_from<float>(data) : floats_from<double>(data);
  file.tensors[name] = std::move(tensor);
}

void parse(std::string_view bytes, TensorFile& file) {
  uint64_t header_size = 0;
  if (bytes.size() >= sizeof header_size) std::memcpy(&header_size, bytes.data(), sizeof header_size);
  if (header_size == 0 || header_size > bytes.size() - sizeof header_size) {
    throw InputError("{} is damaged, truncated or not a safetensors file", file.label);
  }
  bytes.remove_prefix(sizeof header_size);
  const auto header = parse_json<SortedJson>(
      bytes.substr(0, header_size), file.label + " is damaged or not a safetensors file: its header");
  try {
    for (const auto& [name, entry] : header.get_ref<const SortedJson::object_t&>()) {
      if (name == "__metadata__") {
        file.metadata = entry.get<std::map<std::string, std::string>>();
      } else {
        add_tensor(file, name, entry, bytes.substr(header_size));
      }
    }
  } catch (const SortedJson::exception&) {
    throw InputError("{} is damaged or not a safetensors file: its header cannot be read", file.label);
  }
  const auto saved = file.metadata.extract(checksum_key);
  if (saved && saved.mapped() != checksum_of(file))
    throw InputError("{} is damaged: its checksum does not match", file.label);
}

}  // namespace

TensorFile TensorFile::read(const Communicator& comm, const std::string& path) {
  TensorFile file{.label = path};
  comm.together([&] { parse(FileBytes({path}).view(), file); });
  return file;
}

void TensorFile::write(const Communicator& comm, const std::string& path) const {
  SortedJson header{{"__metadata__", metadata}};
  header["__metadata__"][checksum_key] = checksum_of(*this);
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const size_t begin = data.size();
    data.append(bytes_of(tensor.values));
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = format_sorted_json(header);
  text.append(-text.size() % 8, ' ');
  write_file(comm, path, std::string(bytes_of(std::array{uint64_t{text.size()}})) + text + data);
}

void TensorFile::put(const Weights& layout, const Array<float>& flat, const std::string& prefix) {
  for (const Weights::Tensor& tensor : layout.tensors()) {
    tensors[prefix + tensor.name] = {tensor.shape, Weights::exported(tensor, flat.data())};
  }
}

void TensorFile::take(const Weights& layout, Array<float>& flat, const std::string& prefix) {
  flat.resize(layout.values.size(), 0);
  for (const Weights::Tensor& wanted : layout.tensors()) {
    const auto found = tensors.extract(prefix + wanted.name);
    if (!found)
      throw InputError("{} lacks the tensor '{}{}', which this model needs", label, prefix, wanted.name);
    const Tensor& tensor = found.mapped();
    if (tensor.shape != wanted.shape) {
      throw InputError("{}: the tensor '{}' has the shape {}, but this model on this data needs {}", label,
                       found.key(), tensor.shape, wanted.shape);
    }
    if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
      throw InputError("{}: the tensor '{}' holds NaN or infinity", label, found.key());
    }
    Weights::import(wanted, tensor.values.data(), flat.data());
  }
}

void TensorFile::require_all_taken() const {
  if (tensors.empty()) return;
  throw InputError("{} has the tensor {}, for which this model has no place", label,
                   in_quotes(tensors.begin()->first));
}

}  // namespace lockstep
