#include <cmath>

#include "models/learned/blocks.hpp"
#include "runtime/learned/discrete.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using GradientEdit = std::function<SharedValue(SharedValue)>;

/// A model in which the tensor "small" is scaled by `factor`, and so has that fraction of a typical gradient.
ForwardCode make_model_with_small_tensor(float factor, const GradientEdit& edit) {
  return [=](const Learner& self, const Scope& weights) {
    const NodeValue h = sum(self.broadcast(tanh(linear(weights / "in", self.features(), 4))));
    return (h + factor * edit(weights.tensor("small", {4}, 0, 1))).operation();
  };
}

TEST(GradientCheck, ReportsASmallTensorWhoseGradientIsDropped) {
  for (const float factor : {1.0F, 1e-2F, 1e-4F}) {
    SCOPED_TRACE(factor);
    EXPECT_TRUE(check_soundness(world(), make_model_with_small_tensor(factor, std::identity())).passes());
    const Soundness result =
        check_soundness(world(), make_model_with_small_tensor(factor, detached<Everywhere>));
    EXPECT_FALSE(result.passes());
    EXPECT_GT(result.gradient_error, 0.01);
    EXPECT_EQ(result.gradient_error_tensor, "small");
  }
}

TEST(GradientCheck, ReportsASmallTensorWhoseGradientIsTenPercentTooSmall) {
  const auto drop_a_tenth = [](SharedValue x) { return 0.9F * x + 0.1F * detached(x); };
  const Soundness result = check_soundness(world(), make_model_with_small_tensor(1e-3F, drop_a_tenth));
  EXPECT_FALSE(result.passes());
  EXPECT_EQ(result.gradient_error_tensor, "small");
}

TEST(GradientCheck, ReportsANanGradientOfAFiniteLoss) {
  // The derivative of sqrt is infinite at 0, and the chain rule multiplies it by 0.
  const auto add_nan_gradient = [](SharedValue x) { return x + sqrt(0.0F * x); };
  const Soundness result = check_soundness(world(), make_model_with_small_tensor(1, add_nan_gradient));
  EXPECT_LT(result.output_difference, 2e-5);
  EXPECT_TRUE(std::isnan(result.gradient_difference));
  EXPECT_TRUE(std::isnan(result.gradient_error));
  EXPECT_FALSE(result.passes());
}

TEST(GradientCheck, ComparesEachTensorWithItsOwnMagnitude) {
  Weights weights(0);
  const size_t large_offset = weights.declare({.name = "large", .shape = {2}});
  const size_t small_offset = weights.declare({.name = "small", .shape = {2}});
  std::vector<float> expected(weights.values.size(), 0);
  expected[large_offset] = 100;
  expected[small_offset + 1] = 1e-3F;
  std::vector<float> actual = expected;
  EXPECT_EQ(compare_gradients(weights, actual, expected, 0).value, 0);
  actual[small_offset + 1] = 0;
  const TensorError error = compare_gradients(weights, actual, expected, 0);
  EXPECT_EQ(error.value, 1);
  EXPECT_EQ(error.tensor_name, "small");
}

TEST(RelativeDifference, IsNanIfEitherSideHasANan) {
  EXPECT_EQ(relative_difference({1, 3}, {1, 4}), 0.25);
  for (size_t index = 0; index < 3; ++index) {
    std::vector<float> with_nan{1, 2, 3};
    with_nan[index] = NAN;
    EXPECT_TRUE(std::isnan(relative_difference({1, 2, 3}, with_nan))) << index;
    EXPECT_TRUE(std::isnan(relative_difference(with_nan, {1, 2, 3}))) << index;
    EXPECT_TRUE(std::isnan(relative_difference(with_nan, with_nan))) << index;
  }
  EXPECT_TRUE(std::isnan(relative_difference({1, 2}, {1, 2, 3})));
}

}  // namespace
}  // namespace lockstep::test
