#include "experiments/diagnosis/smoothing.hpp"

#include <cmath>

#include "experiments/diagnosis/watched_model.hpp"
#include "runtime/training/lengths.hpp"

namespace lockstep {
namespace {

/// Collective among peers: x / sqrt(degree), at the owned nodes and the ghosts.
Array<float> scaled_by_degree(const Share& share, Tile x) {
  Array<float> scaled(share.with_ghosts() * x.width);
  for (size_t node = 0; node < share.owned; ++node) {
    const float scale = 1 / std::sqrt(static_cast<float>(std::max<size_t>(1, share.ports.degree(node))));
    for (size_t i = 0; i < x.width; ++i) scaled[node * x.width + i] = scale * x.row(node)[i];
  }
  share.halo.refresh(scaled, x.width);
  return scaled;
}

/// This rank's part of the energy, in which each end of an edge has half.
double own_energy(const Share& share, Tile x) {
  const Array<float> scaled = scaled_by_degree(share, x);
  double energy = 0;
  for (size_t node = 0; node < share.owned; ++node) {
    for (const LocalId neighbour : share.ports.of(node))
      energy += squared_distance({&scaled[node * x.width], x.width}, {&scaled[neighbour * x.width], x.width});
  }
  return energy / 2;
}

}  // namespace

std::vector<double> dirichlet_energies(ModelOnData& model) {
  WatchedModel watched(model, WatchedModel::Values::states);
  const std::vector<size_t>& widths = watched.widths();
  if (widths.empty()) return {};
  std::vector<double> energies(widths.size(), 0);
  std::vector<double> norms(widths.size(), 0);
  model.task().for_each_scene(Coverage::everything, [&](Scene& scene) {
    const Tile all = watched.run(scene).values;
    for (size_t layer = 0, first = 0; layer < widths.size(); first += widths[layer++]) {
      const Tile x{all.data + first, all.rows, widths[layer], all.width};
      energies[layer] += own_energy(scene.share, x);
      for (size_t node = 0; node < x.rows; ++node) norms[layer] += squared_length({x.row(node), x.width});
    }
  });
  const Communicator& comm = model.task().share().comm;
  comm.reduce(Reduction::sum, energies);
  comm.reduce(Reduction::sum, norms);
  for (size_t layer = 0; layer < widths.size(); ++layer)
    energies[layer] = norms[layer] > 0 ? energies[layer] / norms[layer] : 0;
  return energies;
}

}  // namespace lockstep
