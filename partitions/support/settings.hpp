#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Named values as a user typed them, read with their type and range checked. Reading an absent one is an
/// error that asks for it.
class Settings {
 public:
  using Values = std::map<std::string, std::string>;
  static constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();

  Settings() = default;
  Settings(std::initializer_list<Values::value_type> values) : values_(values) {}

  /// The part after the colon of "name:key=value,key=value". Keys that are not `known` are refused.
  static Settings of_spec(std::string_view spec, const std::vector<std::string>& known);
  static std::string spec_name(std::string_view spec) { return std::string(spec.substr(0, spec.find(':'))); }

  const Values& values() const { return values_; }
  bool has(const std::string& key) const { return values_.contains(key); }
  void set(const std::string& key, const std::string& value) { values_[key] = value; }
  /// Takes from `defaults` whatever is not set yet.
  Settings& fill_from(const Settings& defaults);

  /// Whether the value was ever asked for.
  bool was_read(const std::string& key) const { return read_.contains(key); }

  const std::string& text(const std::string& key) const;
  std::string text_or(const std::string& key, const std::string& absent) const;
  const std::string& choice(const std::string& key, const std::vector<std::string>& choices) const;
  /// The place of the value among `choices`.
  size_t index_of(const std::string& key, const std::vector<std::string>& choices) const;
  bool flag(const std::string& key) const;
  std::int64_t integer(const std::string& key, std::int64_t least, std::int64_t most = unbounded) const;
  double real(const std::string& key, double least, double most = std::numeric_limits<double>::max()) const;
  std::int64_t integer_or(const std::string& key, std::int64_t absent, std::int64_t least,
                          std::int64_t most = unbounded) const;
  double real_or(const std::string& key, double absent, double least,
                 double most = std::numeric_limits<double>::max()) const;

 private:
  Values values_;
  mutable std::set<std::string> read_;
  std::string prefix_ = "--";  // how messages spell a key
};

}  // namespace lockstep
