#pragma once

#include <algorithm>
#include <string>

#include "partitions/mpi/communicator.hpp"
#include "partitions/support/text.hpp"

namespace lockstep {

/// Collective: the distinct non-empty entries of all ranks' `texts`, sorted. None may contain a newline.
inline std::vector<std::string> gather_distinct_texts(const Communicator& comm,
                                                      std::vector<std::string> texts) {
  const auto sort_distinct = [&] {
    std::erase(texts, "");
    std::ranges::sort(texts);
    texts.erase(std::ranges::unique(texts).begin(), texts.end());
  };
  sort_distinct();
  texts = split(comm.gather_everywhere(joined(texts, "\n") + "\n"), '\n');
  sort_distinct();
  return texts;
}

}  // namespace lockstep
