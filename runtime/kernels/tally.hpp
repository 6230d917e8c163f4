#pragma once

#include <cstdint>

namespace lockstep::kernels {

/// The work that no machine can spare a learned program, for judging how far its time is from the limit.
struct Tally {
  uint64_t multiply_adds = 0;  // in products
  uint64_t link_floats = 0;    // read or written along links
};

/// Of the calling thread, since it began.
inline thread_local Tally tally;

}  // namespace lockstep::kernels
