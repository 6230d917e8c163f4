#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep {

/// Refuses a job whose `bytes` exceed what it may use of this machine, before any of it is allocated.
void require_memory(double bytes, std::string_view what);
std::size_t peak_memory_bytes();

/// The tightest limit in bytes on the control groups that the file `membership` lists, and on those above
/// them. Infinite if there is none.
double cgroup_memory_limit(const std::string& membership, const std::string& mount_point);

}  // namespace lockstep
