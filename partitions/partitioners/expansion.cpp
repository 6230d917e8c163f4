// Noise on the nodes is averaged over their neighbours again and again. It fades at the rate of the walk's
// second eigenvalue, which on a random graph of degree d is near 2 sqrt(d - 1) / d, and on a graph with a
// small cut near 1.
#include <bit>
#include <cmath>

#include "partitions/partitioners/multilevel.hpp"
#include "partitions/support/random.hpp"
#include "partitions/support/threads.hpp"

namespace lockstep {
namespace {

/// Collective: takes off the part that never fades, scales the rest to a mean size of 1, and returns the size
/// that it had. Absolute values, since squares would be ruled by a few nodes in tiny components.
double normalise(const Share& share, Array<float>& noise) {
  double total = 0;
  for (size_t node = 0; node < share.owned; ++node)
    total += noise[node] * static_cast<double>(share.ports.degree(node));
  const auto mean = static_cast<float>(share.comm.sum(total) / static_cast<double>(2 * share.facts.links));
  double size = 0;
  for (size_t node = 0; node < share.owned; ++node) {
    noise[node] = share.ports.degree(node) > 0 ? noise[node] - mean : 0;
    size += std::abs(noise[node]);
  }
  size = share.comm.sum(size) / static_cast<double>(share.facts.nodes);
  const auto scale = static_cast<float>(size > 0 ? 1 / size : 0);
  for (float& value : std::span(noise).first(share.owned)) value *= scale;
  return size;
}

}  // namespace

bool is_expander(const Share& share, uint64_t seed) {
  // Sparser graphs have cuts that only coarsening finds.
  constexpr double least_degree = 5;
  int64_t linked = 0;
  for (size_t node = 0; node < share.owned; ++node) linked += share.ports.degree(node) > 0 ? 1 : 0;
  linked = std::max<int64_t>(1, share.comm.sum(linked));
  const double degree = 2 * static_cast<double>(share.facts.links) / static_cast<double>(linked);
  if (degree < least_degree) return false;
  const double random_rate = 2 * std::sqrt(degree - 1) / degree;

  Array<float> noise(share.with_ghosts());
  Array<float> averaged(noise.size());
  const uint64_t key = random_key(seed, "noise");
  for (size_t node = 0; node < share.owned; ++node)
    noise[node] = mix(key + share.ids[node]) % 2 == 0 ? 1 : -1;
  normalise(share, noise);
  // One slow pattern is an n-th of the noise at first, and needs about so many steps to stand out.
  for (auto steps = 3 + std::bit_width(static_cast<uint64_t>(share.facts.nodes)); steps > 0; --steps) {
    share.halo.refresh(noise);
    parallel_for(share.owned, [&](size_t node) {
      float sum = 0;
      for (const LocalId neighbour : share.ports.of(node)) sum += noise[neighbour];
      averaged[node] = sum / static_cast<float>(std::max<size_t>(1, share.ports.degree(node)));
    });
    noise.swap(averaged);
    const double rate = normalise(share, noise);
    if (rate > 1.05 * random_rate) return false;
  }
  return true;
}

}  // namespace lockstep
