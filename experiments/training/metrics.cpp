#include "experiments/training/metrics.hpp"

#include <cmath>

#include "runtime/kernels/choices.hpp"

namespace lockstep {
namespace {

using Ranking = std::vector<std::pair<float, float>>;  // score and label, best score first

/// Calls `visit(positives, negatives)` for each run of equal scores.
template <class Visit>
void for_each_tie(const Ranking& ranking, const Visit& visit) {
  for (size_t begin = 0, end = 0; begin < ranking.size(); begin = end) {
    double positives = 0;
    do {
      positives += ranking[end++].second;
    } while (end < ranking.size() && ranking[end].first == ranking[begin].first);
    visit(positives, static_cast<double>(end - begin) - positives);
  }
}

double roc_auc(const Ranking& ranking) {
  double area = 0;
  double positives_above = 0;
  for_each_tie(ranking, [&](double positives, double negatives) {
    area += negatives * (positives_above + positives / 2);
    positives_above += positives;
  });
  return area / (positives_above * (static_cast<double>(ranking.size()) - positives_above));
}

double average_precision(const Ranking& ranking) {
  double sum = 0;
  double found = 0;
  double seen = 0;
  for_each_tie(ranking, [&](double positives, double negatives) {
    found += positives;
    seen += positives + negatives;
    sum += positives * found / seen;
  });
  return found < seen ? sum / found : NAN;
}

double ratio(const Communicator& comm, double sum, double count) { return comm.sum(sum) / comm.sum(count); }

}  // namespace

std::vector<std::string> Scores::metrics() const {
  if (objective_ == Objective::regression) return {"mae", "rmse", "mape"};
  if (objective_ == Objective::multi_label) return {"accuracy", "f1", "roc-auc", "average-precision", "loss"};
  if (outputs_ > 2) return {"accuracy", "balanced-accuracy", "f1", "loss"};
  return {"accuracy", "balanced-accuracy", "f1", "roc-auc", "average-precision", "loss"};
}

double Scores::metric(const std::string& name) const {
  if (name == "accuracy") return accuracy();
  if (name == "balanced-accuracy") return mean_over_classes(false);
  if (name == "f1") return f1();
  if (name == "loss") return mean_loss();
  if (name == "roc-auc") return mean_over_columns(roc_auc);
  if (name == "average-precision") return mean_over_columns(average_precision);
  if (name == "mape") return mean_percentage_error();
  if (name == "mae") return mean_of_terms([](double x, double y) { return std::abs(x - y); });
  return std::sqrt(mean_of_terms([](double x, double y) { return (x - y) * (x - y); }));
}

double Scores::mean_of_terms(double (*term)(double, double)) const {
  double sum = 0;
  double known = 0;
  for (size_t i = 0; i < labels_.size(); ++i) {
    if (std::isnan(labels_[i])) continue;
    sum += term(predictions_[i], labels_[i]);
    ++known;
  }
  return ratio(comm_, sum, known);
}

/// The length of an example's error over that of its label. A label of 0 has no such ratio, and is left out.
double Scores::mean_percentage_error() const {
  double sum = 0;
  double counted = 0;
  for (size_t first = 0; first < labels_.size(); first += outputs_) {
    double error = 0;
    double length = 0;
    for (size_t i = first; i < first + outputs_; ++i) {
      if (std::isnan(labels_[i])) continue;
      error = std::hypot(error, static_cast<double>(predictions_[i]) - labels_[i]);
      length = std::hypot(length, labels_[i]);
    }
    if (length == 0) continue;
    sum += error / length;
    ++counted;
  }
  return 100 * ratio(comm_, sum, counted);
}

double Scores::mean_loss() const {
  const bool classes = objective_ == Objective::classification;
  Array<float> predictions = predictions_;
  Array<float> labels = labels_;
  Array<float> losses(predictions.size() / outputs_);
  kernels::loss(classes ? kernels::Loss::cross_entropy : kernels::Loss::binary_cross_entropy,
                {losses.data(), losses.size(), 1}, {predictions.data(), losses.size(), outputs_},
                {labels.data(), losses.size(), classes ? 1 : outputs_});
  const auto known = std::ranges::count_if(labels, [](float label) { return !std::isnan(label); });
  return ratio(comm_, std::accumulate(losses.begin(), losses.end(), 0.0), static_cast<double>(known));
}

size_t Scores::predicted_class(size_t example) const {
  return kernels::argmax({&predictions_[example * outputs_], outputs_});
}

double Scores::accuracy() const {
  if (objective_ == Objective::multi_label)
    return mean_of_terms([](double x, double y) { return (x > 0) == (y == 1) ? 1.0 : 0.0; });
  double right = 0;
  for (size_t i = 0; i < labels_.size(); ++i)
    right += predicted_class(i) == static_cast<size_t>(labels_[i]) ? 1 : 0;
  return ratio(comm_, right, static_cast<double>(labels_.size()));
}

/// Pooled over the labels of a multi-label task, and averaged over the classes that occur of any other.
double Scores::f1() const {
  if (objective_ == Objective::multi_label) {
    return 2 * mean_of_terms([](double x, double y) { return x > 0 ? y : 0; }) /
           mean_of_terms([](double x, double y) { return (x > 0 ? 1 : 0) + y; });
  }
  return mean_over_classes(true);
}

/// Of the recall or, if predictions of a class count as mentions of it too, of the F1 score.
double Scores::mean_over_classes(bool predictions_count) const {
  std::vector<double> hits(outputs_, 0);
  std::vector<double> mentions(outputs_, 0);
  for (size_t i = 0; i < labels_.size(); ++i) {
    const auto truth = static_cast<size_t>(labels_[i]);
    hits[truth] += predicted_class(i) == truth ? 1 : 0;
    ++mentions[truth];
    ++mentions[predictions_count ? predicted_class(i) : truth];
  }
  comm_.reduce(Reduction::sum, hits);
  comm_.reduce(Reduction::sum, mentions);
  double sum = 0;
  double classes = 0;
  for (size_t c = 0; c < outputs_; ++c) {
    sum += 2 * hits[c] / std::max(1.0, mentions[c]);
    classes += mentions[c] > 0 ? 1 : 0;
  }
  return sum / classes;
}

/// Over the columns that have both kinds of label. Two classes are one column.
double Scores::mean_over_columns(double (*score)(const Ranking&)) const {
  const bool classes = objective_ == Objective::classification;
  const size_t columns = classes ? 1 : outputs_;
  double sum = 0;
  double scored = 0;
  for (size_t column = 0; column < columns; ++column) {
    Ranking own;
    for (size_t i = column; i < labels_.size(); i += columns) {
      const float value = classes ? predictions_[2 * i + 1] - predictions_[2 * i] : predictions_[i];
      if (!std::isnan(labels_[i])) own.emplace_back(std::isnan(value) ? 0 : value, labels_[i]);
    }
    Ranking ranking = comm_.gather(own);
    std::ranges::sort(ranking, std::greater<>());
    const double result = score(ranking);
    sum += std::isnan(result) ? 0 : result;
    scored += std::isnan(result) ? 0 : 1;
  }
  return ratio(comm_, sum, scored);
}

}  // namespace lockstep
