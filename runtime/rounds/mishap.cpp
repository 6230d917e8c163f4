#include "runtime/rounds/mishap.hpp"

#include <array>

namespace lockstep {
namespace {

std::array<int64_t, 3> place_of(const Mishap& mishap) {
  return {mishap.acted_in, mishap.failure.node, mishap.failure.round};
}

}  // namespace

Mishap Mishap::of_current_exception(int64_t round, GlobalId node) {
  try {
    throw;
  } catch (const BadMessage& cause) {
    return {round, {node, round + 1, cause.what()}};
  } catch (const std::exception& cause) {
    return {round, {node, round, cause.what()}};
  } catch (...) {
    return {round, {node, round, "it threw something that is not a std::exception"}};
  }
}

void keep_first(std::optional<Mishap>& first, const Mishap& other) {
  if (!first || place_of(other) < place_of(*first)) first = other;
}

NodeFailure first_of_all_ranks(const Communicator& comm, const std::optional<Mishap>& own) {
  const auto places = comm.all_gather(own ? place_of(*own) : std::array{never, never, never});
  const auto first = std::ranges::min_element(places);
  std::string cause = own ? own->failure.what() : "";
  comm.broadcast(cause, static_cast<int>(first - places.begin()));
  return {global_id((*first)[1]), (*first)[2], cause};
}

}  // namespace lockstep
