#include "runtime/kernels/choices.hpp"

namespace lockstep::kernels {

void select(Tile out, Tile condition, Tile a, Tile b) {
  const size_t run = out.width / condition.width;
  if (run == 1 && condition.stride != 0 && a.stride != 0 && b.stride != 0) {
    for (size_t i = 0; i < out.size(); ++i) out.data[i] = condition.data[i] > 0 ? a.data[i] : b.data[i];
    return;
  }
  for (size_t row = 0; row < out.rows; ++row) {
    for (size_t group = 0; group < condition.width; ++group) {
      const float* const chosen = (condition.row(row)[group] > 0 ? a : b).row(row);
      for (size_t column = group * run; column < (group + 1) * run; ++column)
        out.row(row)[column] = chosen[column];
    }
  }
}

void positive(Tile out, Tile x) {
  for (size_t i = 0; i < out.size(); ++i) out.data[i] = x.data[i] > 0 ? 1 : 0;
}

void one_hot_max(Tile out, Tile x) {
  for (size_t row = 0; row < out.rows; ++row) {
    const size_t best = argmax({x.row(row), x.width});
    for (size_t column = 0; column < out.width; ++column) out.row(row)[column] = column == best ? 1 : 0;
  }
}

}  // namespace lockstep::kernels
