#pragma once

#include <cstdint>
#include <string>

namespace lockstep {

/// How many ticks a message takes.
class Delays {
 public:
  /// `constant:ticks=1`, `uniform:min=1,max=10`, `normal:mean=10,sd=3,min=1` or `exponential:mean=10,min=1`.
  /// What is left out is as here.
  explicit Delays(const std::string& spec);

  /// At least 1.
  std::int64_t least() const { return least_; }
  /// It depends on its arguments alone.
  std::int64_t draw(std::uint64_t key, std::uint64_t subject) const;

 private:
  enum class Kind { uniform, normal, exponential };
  Kind kind_ = Kind::uniform;
  std::int64_t least_ = 1;
  std::int64_t most_ = 1;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace lockstep
