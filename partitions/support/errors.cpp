#include "partitions/support/errors.hpp"

namespace lockstep {

Error::Error(int status, fmt::string_view text, fmt::format_args args)
    : Error(status, fmt::vformat(text, args)) {}

}  // namespace lockstep
