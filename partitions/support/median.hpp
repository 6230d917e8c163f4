#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace lockstep {

inline double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The standard deviation of the values themselves, not an estimate of their population's.
inline double deviation_of(const std::vector<double>& values) {
  std::vector<double> squares = values;
  for (const double mean = mean_of(values); double& value : squares) value = (value - mean) * (value - mean);
  return std::sqrt(mean_of(squares));
}

/// Of the values that are numbers, or NaN if none is.
inline double median_of(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.empty() ? NAN : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace lockstep
