// Ports (Sato, Yamada and Kashima 2019), ids (Loukas 2020), random features (Sato et al. 2021; Abboud et al.
// 2021), and angles in the spirit of DimeNet (Gasteiger, Gross and Guennemann 2020). Port numbers take a
// round of set-up, and coordinates travel with the first message. With ports or angles as the port's features
// f, a layer receives ReLU(m + f W + b) in place of the message m.
#include "models/learned/augmentation.hpp"

namespace lockstep {
namespace {

enum class Augmentation { none, ports, ids, random, angles };

Augmentation augmentation_of(const Settings& settings) {
  if (!settings.has("augment")) return Augmentation::none;
  return static_cast<Augmentation>(
      settings.index_of("augment", {"none", "ports", "ids", "random", "angles"}));
}

/// The coordinates are the last features.
size_t coordinate_count(const Settings& settings, size_t features) {
  if (!settings.has("coordinates"))
    throw InputError(
        "--augment angles needs --coordinates 2 or 3: how many of the last features are a position");
  const auto count = static_cast<size_t>(settings.integer("coordinates", 2, 3));
  const size_t numbers = settings.integer_or("node-numbers", static_cast<int64_t>(features), 0);
  if (numbers < count)
    throw InputError("--coordinates {} needs so many numeric node features, and there are {}", count,
                     numbers);
  return count;
}

/// At the port to u: the edge's length, and for k = 1, 2, 3 the sum over the other ports w of cos^k of the
/// angle between the two. With unit vectors d, that cosine's power is the dot product of the k-fold outer
/// products of d(u) and d(w), so one sum over the ports serves them all.
PortValue angles(NodeValue position, PortValue theirs) {
  const PortValue offset = theirs - position;
  const PortValue squared_length = sum_columns(offset * offset);
  const PortValue direction = offset * rsqrt(squared_length + 1e-20F);  // 0 if the two coincide
  std::vector<PortValue> features{sqrt(squared_length)};
  PortValue power = direction;
  for (int k = 1; k <= 3; ++k) {
    if (k > 1) power = concat(std::vector(direction.width(), power)) * direction;
    features.push_back(sum_columns(power * (sum(power) - power)));
  }
  return kept(concat(features));
}

}  // namespace

NodeValue augmented_features(const Learner& self, const Settings& settings) {
  const Augmentation augmentation = augmentation_of(settings);
  const NodeValue x = self.features();
  if (augmentation == Augmentation::ids) return concat(x, self.input("ids", 1));
  if (augmentation == Augmentation::random) return concat(x, self.uniform());
  if (augmentation != Augmentation::angles) return x;
  // Without them, the outputs stay the same when the graph is moved or turned.
  const size_t others = x.width() - coordinate_count(settings, x.width());
  return others == 0 ? self.zeros(1) + 1 : slice(x, 0, others);
}

bool is_augmented(const Settings& settings) { return augmentation_of(settings) != Augmentation::none; }

bool augments_ports(const Settings& settings) {
  const Augmentation augmentation = augmentation_of(settings);
  return augmentation == Augmentation::ports || augmentation == Augmentation::angles;
}

void refuse_port_augmentation(const Settings& settings, std::string_view model) {
  throw InputError("--augment {} changes the messages of a stack of layers, and {} sends none",
                   settings.text("augment"), model);
}

PortValue PortAugmentation::features(const Learner& on, Hearing hearing) const {
  if (augmentation_of(settings_) == Augmentation::ports) return on.port_numbers(hearing);
  const NodeValue x = on.features();
  const size_t count = coordinate_count(settings_, x.width());
  const NodeValue position = slice(x, x.width() - count, count);
  return angles(position, on.broadcast(position, hearing));
}

Learner PortAugmentation::of(const Learner& on) {
  if (!augments_ports(settings_)) return on;
  return on.receiving([this, on](PortValue message, Hearing hearing) {
    if (!known_.contains(hearing)) known_.emplace(hearing, features(on, hearing));
    return relu(message + linear(weights_ / broadcasts_++, known_.at(hearing), message.width()));
  });
}

}  // namespace lockstep
