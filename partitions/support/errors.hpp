#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace lockstep {

/// A failure with the exit status that it gives the program.
class Error : public std::runtime_error {
 public:
  Error(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 protected:
  /// Out of line, so that a throw site compiles to little more than a call.
  [[gnu::cold]] Error(int status, fmt::string_view text, fmt::format_args args);

 private:
  int status_;
};

/// The run itself failed: a broken model rule, a diverged loss, a full disk.
struct RunError : Error {
  static constexpr int exit_status = 1;
  template <class... Args>
  explicit RunError(fmt::format_string<Args...> text, Args&&... args)
      : Error(exit_status, text, fmt::make_format_args(args...)) {}
};

/// Bad usage or bad input.
struct InputError : Error {
  static constexpr int exit_status = 2;
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> text, Args&&... args)
      : Error(exit_status, text, fmt::make_format_args(args...)) {}
};

inline int exit_status_of(const std::exception& failure) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  return error != nullptr ? error->status() : RunError::exit_status;
}

template <class To, class From>
To checked_cast(From value, const char* what) {
  if (!std::in_range<To>(value)) throw InputError("{} is too large: {}", what, value);
  return static_cast<To>(value);
}

}  // namespace lockstep
