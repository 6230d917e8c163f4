#pragma once

#include <bit>
#include <variant>
#include <vector>

#include "partitions/support/errors.hpp"
#include "runtime/ledger.hpp"

namespace lockstep {

/// A message that the model does not carry.
struct BadMessage : RunError {
  using RunError::RunError;
};

/// Adds up the declared width of a message's fields, and checks that each value fits its field.
class Meter {
 public:
  using Field = std::variant<uint64_t, int64_t, double>;

  /// With `fields`, it also lists the values there.
  explicit Meter(int64_t nodes, std::vector<Field>* fields = nullptr)
      : Meter(static_cast<uint64_t>(nodes), lockstep::id_bits(nodes), fields) {}
  /// A new one for the same graph, which lists nothing.
  Meter blank() const { return {nodes_, id_bits_, nullptr}; }

  /// An id, or any other whole number below n.
  void id(int64_t value) { bounded(static_cast<uint64_t>(value), nodes_ - 1, id_bits_); }
  /// A whole number from 0 to `most`.
  void integer(uint64_t value, uint64_t most) {
    bounded(value, most, static_cast<int>(std::bit_width(most)));
  }
  void flag(bool value) { add(uint64_t{value}, 1); }
  /// Any 64 bits: a double, a hash or a fixed-point number.
  void word(double value) { add(value, 64); }
  void word(int64_t value) { add(value, 64); }
  void word(uint64_t value) { add(value, 64); }

  int id_bits() const { return id_bits_; }
  int64_t nodes() const { return static_cast<int64_t>(nodes_); }
  int64_t bits() const { return bits_; }

 private:
  Meter(uint64_t nodes, int bits_of_id, std::vector<Field>* fields)
      : nodes_(nodes), id_bits_(bits_of_id), fields_(fields) {}

  void bounded(uint64_t value, uint64_t most, int bits) {
    if (value > most) refuse(value, most);
    add(value, bits);
  }
  template <class Value>
  void add(Value value, int bits) {
    bits_ += bits;
    if (fields_ != nullptr) list(*fields_, value);
  }
  [[gnu::noinline]] static void list(std::vector<Field>& fields, Field value) { fields.push_back(value); }
  [[noreturn, gnu::cold, gnu::noinline]] static void refuse(uint64_t value, uint64_t most) {
    throw BadMessage("it sent {} in a field declared to hold 0..{}", static_cast<int64_t>(value), most);
  }

  uint64_t nodes_;
  int id_bits_;
  std::vector<Field>* fields_;
  int64_t bits_ = 0;
};

}  // namespace lockstep
