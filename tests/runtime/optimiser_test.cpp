#include "runtime/training/optimiser.hpp"

#include <gtest/gtest.h>

namespace lockstep::test {
namespace {

/// A weight of 1 after gradients of 0.5 and then -2, at a rate of 0.1.
float after_two_steps(const Optimiser::Options& options) {
  Weights weights(0);
  weights.declare({.name = "w", .shape = {1}, .initial = {1, 0}});
  const size_t fixed =
      weights.declare({.name = "running", .shape = {1}, .trained = false, .initial = {1, 0}});
  Optimiser optimiser(options, weights.values.size());
  for (const float slope : {0.5F, -2.0F}) {
    Array<float> gradient(weights.values.size(), 0);
    gradient[0] = slope;
    optimiser.step(weights, gradient, 0.1);
  }
  EXPECT_EQ(weights.values[fixed], 1);
  return weights.values[0];
}

TEST(Optimisers, TakeHandComputedSteps) {
  using Method = Optimiser::Method;
  EXPECT_NEAR(after_two_steps({Method::sgd}), 1.15, 1e-6);
  EXPECT_NEAR(after_two_steps({.method = Method::sgd, .momentum = 0.9F}), 1.105, 1e-6);
  EXPECT_NEAR(after_two_steps({.method = Method::sgd, .clip = 1}), 1.05, 1e-6);
  EXPECT_NEAR(after_two_steps({.method = Method::sgd, .weight_decay = 1}), 0.965, 1e-6);
  EXPECT_NEAR(after_two_steps({.method = Method::sgd, .weight_decay = 1, .decayed = "other"}), 1.15, 1e-6);
  EXPECT_NEAR(after_two_steps({Method::adam}), 0.955950, 1e-5);
  EXPECT_NEAR(after_two_steps({.method = Method::adamw, .weight_decay = 1}), 0.775950, 1e-5);
}

TEST(Schedules, FollowTheirShapes) {
  using Shape = RateSchedule::Shape;
  EXPECT_DOUBLE_EQ((RateSchedule{Shape::step, 8, 200, 50}.at(100)), 2);
  EXPECT_DOUBLE_EQ((RateSchedule{Shape::cosine, 8, 100}.at(50)), 4);
  EXPECT_DOUBLE_EQ((RateSchedule{Shape::constant, 8, 100, 50, 3}.at(0)), 2);
}

}  // namespace
}  // namespace lockstep::test
