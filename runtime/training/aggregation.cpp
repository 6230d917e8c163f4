#include "runtime/training/aggregation.hpp"

#include <algorithm>
#include <cmath>

#include "partitions/support/errors.hpp"
#include "partitions/support/settings.hpp"
#include "partitions/support/threads.hpp"
#include "runtime/training/lengths.hpp"

namespace lockstep {
namespace {

double infinite_if_nan(double value) { return std::isnan(value) ? HUGE_VAL : value; }

}  // namespace

Aggregation Aggregation::of(std::string_view spec, size_t workers, size_t faults) {
  const std::string name = Settings::spec_name(spec);
  const auto rule = static_cast<Rule>(
      Settings{{"aggregate", name}}.index_of("aggregate", {"mean", "krum", "multi-krum", "cge"}));
  const Settings given = Settings::of_spec(
      spec, rule == Rule::multi_krum ? std::vector<std::string>{"keep"} : std::vector<std::string>());
  if (rule == Rule::mean) return {rule, faults, workers};
  const size_t spare = rule == Rule::cge ? 1 : 3;
  if (workers < 2 * faults + spare) {
    throw InputError(
        "{} needs at least 2f+{} = {} workers to withstand f = {} faulty ones, and --workers is {}", name,
        spare, 2 * faults + spare, faults, workers);
  }
  if (rule == Rule::cge) return {rule, faults, workers - faults};
  if (rule == Rule::krum) return {rule, faults, 1};
  const auto honest = static_cast<int64_t>(workers - faults);
  return {rule, faults, static_cast<size_t>(given.integer_or("keep", honest - 2, 1, honest))};
}

std::vector<size_t> Aggregation::choose(const Vectors& vectors) const {
  std::vector<size_t> order(vectors.size());
  std::iota(order.begin(), order.end(), 0);
  if (rule == Rule::mean) return order;
  std::vector<double> scores(vectors.size());
  if (rule == Rule::cge) {
    std::ranges::transform(vectors, scores.begin(),
                           [](auto vector) { return infinite_if_nan(squared_length(vector)); });
  } else {
    scores = krum_scores(vectors, faults);
  }
  std::ranges::stable_sort(order, {}, [&](size_t i) { return scores[i]; });
  order.resize(kept);
  std::ranges::sort(order);
  return order;
}

std::vector<double> krum_scores(const Vectors& vectors, size_t faults) {
  const size_t count = vectors.size();
  Array<double> distances(count * count, HUGE_VAL);
  parallel_chunks(count, 1, [&](size_t i, size_t end, int /*thread*/) {
    for (; i < end; ++i) {
      for (size_t j = 0; j < i; ++j) {
        distances[i * count + j] = distances[j * count + i] =
            infinite_if_nan(squared_distance(vectors[i], vectors[j]));
      }
    }
  });
  std::vector<double> scores(count);
  for (size_t i = 0; i < count; ++i) {
    const auto row = std::span(distances).subspan(i * count, count);
    std::ranges::sort(row);
    const auto nearest = row.first(count - faults - 2);
    scores[i] = std::accumulate(nearest.begin(), nearest.end(), 0.0);
  }
  return scores;
}

Array<float> mean_of(const Vectors& vectors, const std::vector<size_t>& chosen) {
  Array<float> mean(vectors.front().size(), 0);
  const float share = 1 / static_cast<float>(chosen.size());
  for (const size_t i : chosen) {
    std::ranges::transform(mean, vectors[i], mean.begin(),
                           [share](float sum, float value) { return sum + share * value; });
  }
  return mean;
}

}  // namespace lockstep
