#include "models/learned/blocks.hpp"
#include "partitions/support/random.hpp"
#include "runtime/kernels/zero_skipping.hpp"
#include "runtime/learned/discrete.hpp"
#include "support/small_models.hpp"

namespace lockstep::test {
namespace {

using Self = const Learner&;
using Step = std::function<NodeValue(Self, const Scope&, NodeValue)>;

template <class V>
concept Indexable = requires(V value) { value[0]; };
static_assert(!Indexable<NodeValue> && !Indexable<PortValue>);

/// A step between two products, so that its input has a gradient and its output's is not uniform.
ForwardCode around(const Step& step, size_t width) {
  return [=](Self self, const Scope& weights) {
    return linear(weights / "out", step(self, weights, linear(weights / "in", self.features(), width)), 2)
        .operation();
  };
}

const std::map<std::string, Step>& steps() {
  using W = const Scope&;
  static const std::map<std::string, Step> all{
      {"relu", [](Self, W, NodeValue h) { return relu(h) + leaky_relu(-1.0F * h, 0.2F); }},
      {"smooth", [](Self, W, NodeValue h) { return elu(h) + sigmoid(h) * tanh(h) - exp(0.3F * h); }},
      {"roots",
       [](Self, W, NodeValue h) {
         return sqrt(h * h + 1) + rsqrt(h * h + 1) + log(h * h + 1) + h / (h * h + 2);
       }},
      {"columns",
       [](Self, W, NodeValue h) { return concat(slice(h, 1, 3), h * sum_columns(h, 2)) * sum_columns(h); }},
      {"shared",
       [](Self, W w, NodeValue h) {
         return h * w.tensor("heads", {2}, 1, 0.5F) + exp(w.tensor("one", {1}, 0, 1)) * h;
       }},
      {"wider shared",
       [](Self, W w, NodeValue h) {
         const SharedValue row = w.tensor("row", {6}, 1, 0.5F);
         return concat(row, slice(h, 0, 2) * row);
       }},
      {"dropout",
       [](Self self, W, NodeValue h) { return dropout(h, 0.4F) + sum(dropout(self.broadcast(h), 0.3F)); }},
      {"batch norm",
       [](Self self, W w, NodeValue h) {
         return tanh((w / "a").batch_norm(h)) + sum(tanh((w / "b").batch_norm(self.broadcast(h))));
       }},
      {"layer norm", [](Self, W w, NodeValue h) { return layer_norm(w / "norm", h); }},
      {"gru", [](Self, W w, NodeValue h) { return gru_cell(w / "cell", h, tanh(h)); }},
      {"lstm", [](Self, W w, NodeValue h) { return lstm_cell<AtNode>(w / "cell", h, {tanh(h), h}).hidden; }},
      {"sum and mean",
       [](Self self, W, NodeValue h) {
         return sum(self.broadcast(tanh(mean(self.broadcast(h))), Hearing::with_itself));
       }},
      {"extremes",
       [](Self self, W, NodeValue h) { return max(self.broadcast(h)) * min(self.broadcast(h) + h); }},
      {"softmax",
       [](Self self, W, NodeValue h) {
         return sum(softmax(sum_columns(self.broadcast(h) * h, 2)) * self.broadcast(h));
       }},
      {"edge mlp",
       [](Self self, W w, NodeValue h) {
         return sum(mlp(w, concat(concat(self.broadcast(h), h), self.edge_features()), 12, 5));
       }},
      {"by port", [](Self self, W, NodeValue h) { return by_port(self.broadcast(h), 3); }},
      {"kept",
       [](Self self, W, NodeValue h) {
         const PortValue state = kept(tanh(self.broadcast(h) + h));
         return sum(state * self.broadcast(sum(state)));
       }},
      {"widening",
       [](Self self, W w, NodeValue h) {
         const NodeValue wide = rsqrt(self.degree() + 1) * w.project(h, 40);
         return wide + sum(self.broadcast(wide));
       }},
      {"narrowing",
       [](Self self, W w, NodeValue h) {
         return w.project(w.tensor("eps", {1}, 1) * h + mean(self.broadcast(h)), 3);
       }},
  };
  return all;
}

TEST(Operations, MatchFiniteDifferencesAndTheUnfusedRun) {
  for (const auto& [name, step] : steps()) {
    for (const size_t width : {4, 38}) {
      SCOPED_TRACE(fmt::format("{} at width {}", name, width));
      expect_sound(around(step, width));
    }
  }
}

TEST(Operations, HaveTheSameGradientsWithExactSumsOnAnyLayout) {
  const TraceOptions exact{.training = true, .exact_sums = true};
  for (const auto& [name, step] : steps()) {
    for (const bool sparse : {false, true}) {
      SCOPED_TRACE(fmt::format("{}, sparse features and arcs: {}", name, sparse));
      const ForwardCode code = around(step, 38);
      Playground whole(share_of({}, "gnp:n=150,p=0.03", "block", sparse), 5, sparse);
      Playground cut(share_of(world(), "gnp:n=150,p=0.03", "hash", sparse), 5, sparse);
      const std::vector<float> expected = whole.gradient(code, exact);
      EXPECT_LT(relative_difference(expected, whole.gradient(code)), 1e-4);
      const Threads threads(world().size() == 1 ? 2 : 1);
      EXPECT_TRUE(cut.gradient(code, exact) == expected);
    }
  }
}

TEST(Operations, OnSparseFeaturesMatchTheDenseForm) {
  expect_sound(
      [](Self self, const Scope& weights) {
        const NodeValue x = dropout(self.features(), 0.5F);
        return (linear(weights / "a", x + mean(self.broadcast(x)), 19) + linear(weights / "b", tanh(x), 19))
            .operation();
      },
      40, true);
}

TEST(Operations, ReadoutsOfCutGraphsHaveGradients) {
  for (const Pooling pooling : {Pooling::sum, Pooling::mean, Pooling::max}) {
    expect_sound([pooling](Self self, const Scope& weights) {
      return linear(weights / "out", self.readout(linear(weights / "in", self.features(), 5), pooling), 2)
          .operation();
    });
  }
}

TEST(Operations, EveryLossMatchesFiniteDifferences) {
  using kernels::Loss;
  Playground ground(share_of(world(), "ring:n=30"));
  for (const Loss loss :
       {Loss::cross_entropy, Loss::binary_cross_entropy, Loss::absolute_error, Loss::squared_error}) {
    Differentiator differentiator = ground.differentiator(
        [](Self self, const Scope& weights) { return linear(weights, self.features(), 19).operation(); }, {},
        loss);
    EXPECT_LT(check_gradient(ground, differentiator).value, 0.01) << static_cast<int>(loss);
  }
}

TEST(Plans, ManyBlocksAndWideMatricesAgreeWithTheUnfusedRun) {
  const ForwardCode code = [](Self self, const Scope& weights) {
    const NodeValue h = tanh(linear(weights / "in", self.features(), 300));
    const NodeValue mixed = h + mean(self.broadcast(tanh(linear(weights / "wide", h, 300))));
    const NodeValue narrow = linear(weights / "narrow", dropout(mixed, 0.1F), 24);
    return sum(softmax(self.broadcast(narrow) * narrow) * self.broadcast(narrow)).operation();
  };
  Playground plain(share_of({}, "rmat:scale=10,degree=4", "block"));
  Playground cut(share_of(world(), "rmat:scale=10,degree=4", "metis"));
  const std::vector<float> gradient = cut.gradient(code);
  EXPECT_LT(relative_difference(gradient, plain.gradient(code, {.training = true, .optimised = false})),
            1e-4);
  EXPECT_TRUE(gradient == cut.gradient(code)) << "one layout repeats bit for bit";
}

TEST(Plans, ThatSkipZerosAgreeWithTheUnfusedRun) {
  const ForwardCode code = [](Self self, const Scope& weights) {
    const auto thinned = [](NodeValue x) { return dropout(relu(x), 0.5F); };
    // Zeros in a product's gradient, in both that and its input, and in its input alone.
    NodeValue h = thinned(linear(weights / "in", self.features(), 128));
    h = thinned(linear(weights / "both", h, 128));
    h = thinned(linear(weights / "gradient", tanh(h), 45));
    h = tanh(linear(weights / "input", h, 384));
    // These zeros, unlike a ReLU's, pass a gradient.
    return linear(weights / "out", dropout(h - detached(h), 0.7F), 128).operation();
  };
  const Threads threads(2);
  Playground plain(share_of({}, "ring:n=250", "block"));
  Playground cut(share_of(world(), "ring:n=250"));
  EXPECT_LT(
      relative_difference(cut.gradient(code), plain.gradient(code, {.training = true, .optimised = false})),
      1e-4);
}

TEST(Kernels, ThatSkipZerosGiveTheDenseProducts) {
  constexpr size_t rows = 101;
  constexpr size_t depth = 45;
  constexpr size_t width = 3 * kernels::skipping_step;
  // Small integers, so that every sum is exact.
  Coins coins(1, 2);
  const auto drawn = [&](size_t count, uint64_t one_in) {
    std::vector<float> values(count);
    for (float& value : values) value = coins.below(one_in) == 0 ? static_cast<float>(coins.below(9)) - 4 : 0;
    return values;
  };
  std::vector<float> x = drawn(rows * depth, 4);
  std::vector<float> y = drawn(rows * width, 1);
  std::vector<float> matrix = drawn(depth * width, 1);
  std::vector<float> product(y.size(), 0);
  std::vector<float> where(x.size(), 0);
  std::vector<float> outer = matrix;
  for (size_t i = 0; i < x.size(); ++i) {
    for (size_t column = 0; column < width; ++column) {
      const size_t in_y = i / depth * width + column;
      const size_t in_matrix = i % depth * width + column;
      product[in_y] += x[i] * matrix[in_matrix];
      where[i] += x[i] != 0 ? y[in_y] * matrix[in_matrix] : 0;
      outer[in_matrix] += x[i] * y[in_y];
    }
  }
  const Tile left{x.data(), rows, depth};
  const Tile right{y.data(), rows, width};
  std::vector<float> found(y.size(), NAN);
  kernels::multiply_skipping({found.data(), rows, width}, left, matrix.data());
  EXPECT_TRUE(found == product);
  found.assign(x.size(), NAN);
  kernels::multiply_where({found.data(), rows, depth}, left, right, matrix.data());
  EXPECT_TRUE(found == where);
  kernels::add_outer_products_skipping(matrix.data(), left, right);
  EXPECT_TRUE(matrix == outer);
}

TEST(Operations, WeighEachHeadsRunOfColumns) {
  Playground ground(share_of(world(), "path:n=2"));
  for (const auto& [heads, run] : {std::array<size_t, 2>{2, 3}, {8, 8}, {37, 1}, {20, 10}, {3, 150}}) {
    const auto values =
        ground.predict([count = heads, width = heads * run](Self self, const Scope& /*weights*/) {
          std::vector<NodeValue> numbers(count, self.zeros(1));
          for (size_t head = 1; head < count; ++head) numbers[head] = numbers[head - 1] + 1;
          return sum(self.broadcast(self.zeros(width) + 1) * self.broadcast(concat(numbers))).operation();
        });
    std::vector<float> expected;
    for (size_t head = 0; head < 2 * heads; ++head)
      expected.insert(expected.end(), run, static_cast<float>(head % heads));
    EXPECT_EQ(values, expected);
  }
}

TEST(Operations, GiveHandComputedValues) {
  Playground ground(share_of(world(), "path:n=3"), 1);
  for (size_t node = 0; node < ground.share.owned; ++node)
    ground.scene.node_features.values[node] = static_cast<float>(1 << ground.share.ids[node]);
  const auto values = ground.predict([](Self self, const Scope& /*weights*/) {
    const PortValue heard = self.broadcast(self.features());
    return concat<AtNode>({sum(heard), mean(heard), max(heard), min(heard), by_port(heard, 2),
                           sum(softmax(log(heard)) * heard)})
        .operation();
  });
  EXPECT_THAT(values, testing::Pointwise(testing::FloatNear(1e-5F),
                                         std::vector<float>{2, 2, 2,   2, 2, 0, 2, 5, 2.5, 4, 1,
                                                            1, 4, 3.4, 2, 2, 2, 2, 2, 0,   2}));
}

TEST(Operations, RepeatANodesNumberAlongAWiderSharedRow) {
  Playground ground(share_of(world(), "path:n=3"));
  const auto values = ground.predict([](Self self, const Scope& weights) {
    return concat(self.degree() * weights.tensor("row", {2}, 3), weights.tensor("one", {1}, 5)).operation();
  });
  EXPECT_THAT(values, testing::ElementsAre(3, 3, 5, 6, 6, 5, 3, 3, 5));
}

TEST(Dropout, KeepsTheRightShareIndependently) {
  constexpr size_t width = 50;
  Playground ground(share_of(world(), "ring:n=2000"));
  const auto values = ground.predict(
      [](Self self, const Scope& /*weights*/) { return dropout(self.zeros(width) + 1, 0.25F).operation(); });
  std::array<double, 3> means{};
  for (size_t i = 0; i + width < values.size(); ++i) {
    means = {means[0] + values[i], means[1] + values[i] * values[i + 1],
             means[2] + values[i] * values[i + width]};
  }
  for (const double total : means) EXPECT_NEAR(total / static_cast<double>(values.size() - width), 1, 0.015);
}

TEST(Ledger, CountsALearnedProgramAsWritten) {
  Playground ground(share_of(world(), "path:n=3"));
  // The engine sends 3 numbers, but the program says 10 and 1 in one round, and then 10 again.
  const ForwardCode code = [](Self self, const Scope& weights) {
    const NodeValue h = weights.project(self.features(), 10);
    const NodeValue first =
        sum(self.broadcast(h, Hearing::with_itself) * self.broadcast(self.degree(), Hearing::with_itself));
    return self.readout(sum(self.broadcast(first)), Pooling::sum).operation();
  };
  EXPECT_EQ(
      ground.ledger(code),
      (Ledger{
          .rounds = 2, .messages = 8, .bits = 4 * (352 + 320), .collectives = 1, .max_message_bits = 352}));
  EXPECT_EQ(ground.ledger(code, {.message_bits = 4}).bits, 4 * (72 + 32 + 72));
  const Trace::Cost cost{.ledger = {.rounds = 2}, .widest_by_round = {352, 320}};
  EXPECT_EQ(cost.rounds_at(64), 6 + 5);
}

TEST(Quantisation, RoundsWhatIsSent) {
  Playground ground(share_of(world(), "path:n=2"), 4);
  for (size_t node = 0; node < ground.share.owned; ++node) {
    std::ranges::copy(std::array{0.0F, 0.9F, 2.2F, 3.0F}, &ground.scene.node_features.values[4 * node]);
  }
  const auto values = ground.predict(
      [](Self self, const Scope& /*weights*/) {
        return (sum(self.broadcast(self.features(), Hearing::with_itself))).operation();
      },
      {.message_bits = 2});
  EXPECT_THAT(std::vector(values.begin(), values.begin() + 4), testing::ElementsAre(0, 2, 4, 6));
}

}  // namespace
}  // namespace lockstep::test
