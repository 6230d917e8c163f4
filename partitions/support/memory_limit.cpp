#include "partitions/support/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "partitions/support/errors.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {
namespace {

double usable_memory() {
  if (const char* const stated = std::getenv("LOCKSTEP_MEMORY_GB"); stated != nullptr && *stated != '\0') {
    const double gigabytes = to_real(stated).value_or(0);
    if (gigabytes > 0) return gigabytes * 1e9;
    throw InputError("LOCKSTEP_MEMORY_GB must be a positive number, not {}", in_quotes(stated));
  }
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
                   static_cast<double>(address_space.rlim_cur),
                   cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup")});
}

}  // namespace

double cgroup_memory_limit(const std::string& membership, const std::string& mount_point) {
  double limit = std::numeric_limits<double>::infinity();
  std::ifstream lines(membership);
  std::string number;
  std::string controllers;  // none in version 2, which has one hierarchy for all
  std::string group;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    if (!controllers.empty() && !std::ranges::contains(split(controllers, ','), "memory")) continue;
    const char* const file = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
    for (size_t end = group.size(); end != std::string::npos; end = group.rfind('/')) {
      group.resize(end);
      double bytes = 0;
      std::ifstream stated(fmt::format("{}/{}{}/{}", mount_point, controllers, group, file));
      if (stated >> bytes) limit = std::min(limit, bytes);
    }
  }
  return limit;
}

void require_memory(double bytes, std::string_view what) {
  static const double available = usable_memory();
  if (!(bytes <= available)) {
    throw InputError("{} would need about {:.3g} GB of memory on a machine that has {:.3g} GB for this job",
                     what, bytes / 1e9, available / 1e9);
  }
}

size_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<size_t>(usage.ru_maxrss) * 1024;
}

}  // namespace lockstep
