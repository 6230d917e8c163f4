#include <algorithm>
#include <array>
#include <utility>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/simd.hpp"
#include "runtime/kernels/tally.hpp"

namespace lockstep::kernels {
namespace {

using simd::Floats;
using simd::for_vectors;
using simd::lanes;
using simd::load;
using simd::store;

constexpr size_t line_floats = 16;

/// Finds a source row without a branch.
class RowFinder {
 public:
  RowFinder(Source source, size_t column)
      : own_(reinterpret_cast<std::uintptr_t>(source.own.data) + column * sizeof(float)),
        ghosts_(reinterpret_cast<std::uintptr_t>(source.ghosts) +
                (column - source.own.size()) * sizeof(float)),
        own_rows_(source.own.rows),
        row_bytes_(source.own.width * sizeof(float)) {}

  const float* operator()(size_t row) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the ghosts' base lies before their array.
    return reinterpret_cast<const float*>((row < own_rows_ ? own_ : ghosts_) + row * row_bytes_);
  }

  /// `vectors`, if known, unrolls the loop.
  template <size_t vectors = 0>
  void prefetch(size_t row, size_t floats) const {
    const float* const start = (*this)(row);
    for (size_t at = 0; at < (vectors > 0 ? vectors * lanes : floats); at += line_floats)
      __builtin_prefetch(start + at);
    if (row_bytes_ % (line_floats * sizeof(float)) != 0) __builtin_prefetch(start + floats - 1);
  }

 private:
  std::uintptr_t own_;
  std::uintptr_t ghosts_;
  size_t own_rows_;
  size_t row_bytes_;
};

/// Rows that are read at random from beyond the level-2 cache are asked for some links ahead.
bool worth_prefetching(Source source) { return source.own.size() * sizeof(float) > size_t{1} << 20; }

struct Aggregation {
  Tile out;
  Links links;
  Source source;
  LinkWeights weights;
  bool onto_out;
  size_t run;     // how many columns share one of a link's weights
  size_t column;  // the first of those summed in this pass
  size_t count;
};

enum class Weighting { none, alike, by_lane };

/// Sums up to `vectors` vectors of columns in registers.
template <class Sum, Weighting weighting, size_t vectors>
[[gnu::flatten]] void aggregate_columns(const Aggregation& job) {
  const Tile out = job.out;
  const size_t* const offsets = job.links.offsets;
  const uint32_t* const sources = job.links.sources;
  const LinkWeights weights = job.weights;
  const RowFinder row_at(job.source, job.column);
  const size_t first_link = offsets[0];
  const size_t last_count = job.count - (vectors - 1) * lanes;
  const auto count_of = [last_count](size_t v) { return v + 1 < vectors ? lanes : last_count; };
  const size_t floats = job.count;
  // Each lane picks its own among the weights of this pass.
  const size_t run = job.run;
  const size_t first_weight = job.column / run;
  const size_t weight_count = (job.column + floats - 1) / run + 1 - first_weight;
  std::array<simd::Words, vectors> picks{};
  for (size_t i = 0; weighting == Weighting::by_lane && i < floats; ++i)
    picks[i / lanes][i % lanes] = static_cast<uint32_t>((job.column + i) / run - first_weight);
  constexpr size_t ahead = vectors * lanes > 4 * line_floats ? 24 : 40;
  const size_t prefetch_end = sources != nullptr && worth_prefetching(job.source) ? offsets[out.rows] : 0;
  for (size_t link = first_link; link < std::min(first_link + ahead, prefetch_end); ++link) {
    row_at.prefetch(sources[link], floats);
  }
  for (size_t row = 0, link = first_link; row < out.rows; ++row) {
    float* const to = out.row(row) + job.column;
    const size_t end = offsets[row + 1];
    if (job.onto_out && link == end) continue;
    std::array<Sum, vectors> sums{};
    for (; link < end; ++link) {
      if (link + ahead < prefetch_end) row_at.prefetch<vectors>(sources[link + ahead], floats);
      const float* const from = row_at(sources != nullptr ? sources[link] : link - first_link);
      Floats weight{};
      if constexpr (weighting != Weighting::none) {
        const float* const own =
            weights.weights.row(weights.rows != nullptr ? weights.rows[link] : link - first_link) +
            first_weight;
        weight = weighting == Weighting::alike ? simd::splat(*own) : load(own, weight_count);
      }
#pragma GCC unroll 16
      for (size_t v = 0; v < vectors; ++v) {
        const Floats value = load(from + v * lanes, count_of(v));
        const Floats factor = weighting == Weighting::by_lane ? simd::permuted(weight, picks[v]) : weight;
        sums[v] += weighting == Weighting::none ? value : value * factor;
      }
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < vectors; ++v) {
      const Floats sum = simd::rounded(sums[v]);
      store(to + v * lanes, job.onto_out ? sum + load(to + v * lanes, count_of(v)) : sum, count_of(v));
    }
  }
}

constexpr size_t most_vectors = lanes == 16 ? 8 : 4;

template <class Sum, Weighting weighting, size_t... less_one>
void aggregate_in_passes(Aggregation job, std::index_sequence<less_one...> /*counts*/) {
  static constexpr std::array by_vectors{aggregate_columns<Sum, weighting, less_one + 1>...};
  const size_t weights_at_once = weighting == Weighting::by_lane ? lanes : 1;
  job.run = job.out.width / std::max<size_t>(1, job.weights.weights.width);
  for (; job.column < job.out.width; job.column += job.count) {
    const size_t end = std::min(job.out.width, (job.column / job.run + weights_at_once) * job.run);
    job.count = std::min(end - job.column, most_vectors * lanes);
    by_vectors[(job.count - 1) / lanes](job);
  }
}

template <class Sum>
void aggregate_in(const Aggregation& job) {
  constexpr auto counts = std::make_index_sequence<most_vectors>();
  const size_t weights = job.weights.weights.width;
  if (weights == 0) return aggregate_in_passes<Sum, Weighting::none>(job, counts);
  if (weights == 1) return aggregate_in_passes<Sum, Weighting::alike>(job, counts);
  aggregate_in_passes<Sum, Weighting::by_lane>(job, counts);
}

void copy_row(float* to, const float* from, size_t width) {
  for_vectors(width, [=](size_t at, size_t count) { store(to + at, load(from + at, count), count); });
}

void add_row(float* to, const float* from, float factor, size_t width) {
  for_vectors(width, [=](size_t at, size_t count) {
    store(to + at, load(to + at, count) + factor * load(from + at, count), count);
  });
}

constexpr size_t rows_ahead = 12;

void count_links(Links links, Tile targets) {
  tally.link_floats += (links.offsets[targets.rows] - links.offsets[0]) * targets.width;
}

}  // namespace

void aggregate(Tile out, Links links, Source source, LinkWeights weights, Summation summation) {
  count_links(links, out);
  const Aggregation job{out, links, source, weights, summation == Summation::fast_onto_out, 0, 0, 0};
  if (summation == Summation::order_independent) {
    aggregate_in<simd::Wide>(job);
  } else {
    aggregate_in<Floats>(job);
  }
}

[[gnu::flatten]] void gather(Tile out, Links links, Source source) {
  tally.link_floats += out.size();
  const RowFinder row_at(source, 0);
  const uint32_t* const sources = links.sources + links.offsets[0];
  const size_t prefetch_end = worth_prefetching(source) ? out.rows : 0;
  for (size_t link = 0; link < out.rows; ++link) {
    if (link + rows_ahead < prefetch_end) row_at.prefetch(sources[link + rows_ahead], out.width);
    copy_row(out.row(link), row_at(sources[link]), out.width);
  }
}

[[gnu::flatten]] void expand(Tile out, const size_t* offsets, Tile targets) {
  for (size_t row = 0, link = 0; row < targets.rows; ++row) {
    for (const size_t end = offsets[row + 1] - offsets[0]; link < end; ++link)
      copy_row(out.row(link), targets.row(row), out.width);
  }
}

[[gnu::flatten]] void extreme(Tile out, const size_t* offsets, Tile per_link, bool greatest) {
  const float sign = greatest ? 1 : -1;
  for (size_t row = 0; row < out.rows; ++row) {
    const size_t begin = offsets[row] - offsets[0];
    const size_t end = offsets[row + 1] - offsets[0];
    for_vectors(out.width, [=](size_t at, size_t count) {
      Floats best = begin < end ? sign * load(per_link.row(begin) + at, count) : Floats{};
      for (size_t link = begin + 1; link < end; ++link) {
        const Floats value = sign * load(per_link.row(link) + at, count);
        best = value > best ? value : best;
      }
      store(out.row(row) + at, sign * best + 0.0F, count);
    });
  }
}

[[gnu::flatten]] void link_dots(Tile out, Links links, Tile targets, Source source) {
  count_links(links, targets);
  const RowFinder row_at(source, 0);
  const uint32_t* const sources = links.sources + links.offsets[0];
  const size_t prefetch_end = worth_prefetching(source) ? out.rows : 0;
  const size_t run = targets.width / out.width;
  for (size_t row = 0, link = 0; row < targets.rows; ++row) {
    for (const size_t end = links.offsets[row + 1] - links.offsets[0]; link < end; ++link) {
      if (link + rows_ahead < prefetch_end) row_at.prefetch(sources[link + rows_ahead], targets.width);
      for (size_t group = 0; group < out.width; ++group) {
        Floats sum{};
        for_vectors(run, [&sum, a = targets.row(row) + group * run, b = row_at(sources[link]) + group * run](
                             size_t at, size_t count) { sum += load(a + at, count) * load(b + at, count); });
        out.row(link)[group] = simd::lane_sum(sum);
      }
    }
  }
}

[[gnu::flatten]] void scatter(float* into, Links links, Tile per_link) {
  tally.link_floats += per_link.size();
  const uint32_t* const sources = links.sources + links.offsets[0];
  for (size_t link = 0; link < per_link.rows; ++link) {
    if (link + rows_ahead < per_link.rows)
      __builtin_prefetch(into + sources[link + rows_ahead] * per_link.width, 1);
    add_row(into + sources[link] * per_link.width, per_link.row(link), 1, per_link.width);
  }
}

[[gnu::flatten]] void scatter_scaled(float* into, Links links, const float* weights, Tile targets) {
  count_links(links, targets);
  const size_t first = links.offsets[0];
  for (size_t row = 0; row < targets.rows; ++row) {
    const size_t begin = links.offsets[row];
    const size_t end = links.offsets[row + 1];
    for_vectors(targets.width, [=](size_t at, size_t count) {
      const Floats value = load(targets.row(row) + at, count);
      for (size_t link = begin; link < end; ++link) {
        float* const to = into + links.sources[link] * targets.width + at;
        store(to, load(to, count) + weights[link - first] * value, count);
      }
    });
  }
}

}  // namespace lockstep::kernels
