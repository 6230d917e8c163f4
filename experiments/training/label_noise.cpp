#include "experiments/training/label_noise.hpp"

namespace lockstep {

LabelRange::LabelRange(const Task& task, const Settings& settings)
    : whole_numbers_(objective_of(settings) != Objective::regression) {
  const Examples& examples = task.examples();
  if (whole_numbers_) {
    const bool classes = objective_of(settings) == Objective::classification;
    least_.assign(examples.width(), 0);
    greatest_.assign(examples.width(), classes ? static_cast<double>(settings.integer("outputs", 1) - 1) : 1);
    return;
  }
  least_.assign(examples.width(), HUGE_VAL);
  greatest_.assign(examples.width(), -HUGE_VAL);
  for (size_t example = 0; example < examples.size(); ++example) {
    for (size_t column = 0; examples.role(example) == Role::train && column < examples.width(); ++column) {
      least_[column] = std::fmin(least_[column], examples.label(example)[column]);
      greatest_[column] = std::fmax(greatest_[column], examples.label(example)[column]);
    }
  }
  task.share().comm.reduce(Reduction::min, least_);
  task.share().comm.reduce(Reduction::max, greatest_);
}

void LabelRange::draw(std::span<float> label, Coins& coins) const {
  for (size_t column = 0; column < label.size(); ++column) {
    const double span = greatest_[column] - least_[column];
    const double offset = whole_numbers_ ? std::floor(coins.real() * (span + 1)) : coins.real() * span;
    if (!std::isnan(label[column])) label[column] = static_cast<float>(least_[column] + offset);
  }
}

void LabelRange::flip(std::span<float> label) const {
  for (size_t column = 0; column < label.size(); ++column)
    label[column] = static_cast<float>(least_[column] + greatest_[column] - label[column]);
}

LabelNoise::LabelNoise(Task& task, const Settings& settings)
    : task_(task),
      settings_(settings),
      replaced_(settings.real_or("label-noise", 0, 0, 1)),
      copies_(settings.integer_or("noisy-copies", 0, 0, 10'000)) {}

void LabelNoise::start_run(uint64_t seed) {
  if (replaced_ == 0 && copies_ == 0) return;
  key_ = random_key(seed, "label noise");
  range_ = LabelRange(task_, settings_);
  task_.relabel([this](int64_t id, std::span<float> label) {
    if (Coins coins(key_, id); coins.chance(replaced_)) range_.draw(label, coins);
  });
}

std::optional<EditedTargets> LabelNoise::show_copies(Scene& scene, int64_t epoch, int64_t pass) const {
  if (copies_ == 0) return std::nullopt;
  return std::make_optional<EditedTargets>(task_, scene, [=, this](size_t example, std::span<float> target) {
    const int64_t id = task_.examples().id(example);
    const uint64_t copy = (hash_of(key_, epoch, id) % passes() + pass) % passes();
    if (Coins coins(hash_of(key_, copy), id); copy > 0) range_.draw(target, coins);
  });
}

}  // namespace lockstep
