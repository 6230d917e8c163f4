#pragma once

#include <string>

#include "runtime/values/weights.hpp"

namespace lockstep {

/// SGD, Adam and AdamW, as PyTorch defines them.
class Optimiser {
 public:
  enum class Method { sgd, adam, adamw };
  struct Options {
    Method method = Method::adam;
    float momentum = 0;  // of SGD
    float weight_decay = 0;
    std::string decayed = {};  // only tensors whose names start so
    float clip = 0;            // the gradient's greatest norm; 0 for none
  };

  Optimiser(Options options, size_t size) : first(size, 0), second(size, 0), options_(std::move(options)) {}

  /// Changes `gradient` too.
  void step(Weights& weights, Array<float>& gradient, double rate);

  // All the state that a checkpoint must hold.
  Array<float> first;
  Array<float> second;
  int64_t steps = 0;

 private:
  void decay(Weights& weights, Array<float>& gradient, float rate) const;

  Options options_;
};

struct RateSchedule {
  enum class Shape { constant, step, cosine };
  Shape shape = Shape::constant;
  double rate = 0.01;
  int64_t epochs = 1;
  int64_t halve_every = 50;
  int64_t warmup = 0;

  /// Epochs count from 0.
  double at(int64_t epoch) const;
};

}  // namespace lockstep
