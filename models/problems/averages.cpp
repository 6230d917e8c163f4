#include "models/problems/averages.hpp"

#include <cmath>

#include "models/problems/groups.hpp"

namespace lockstep {

void ComponentMeans::admit(const Question& question) {
  if (question.share.comm.any(question.options.inputs.size() < question.share.owned))
    throw InputError("there is nothing to average; --inputs FILE gives each node a number");
}

Verdict ComponentMeans::check(const Question& question, std::span<const Output> answer) {
  struct Inputs {
    double count = 0;
    double sum = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
  };
  const Share& share = question.share;
  const Array<Inputs> inputs = over_groups(
      share, components_of(share), Inputs{},
      [&](size_t node) {
        const double input = question.options.inputs[node];
        return Inputs{1, input, input, input};
      },
      [](const Inputs& a, const Inputs& b) {
        return Inputs{a.count + b.count, a.sum + b.sum, std::min(a.least, b.least), std::max(a.most, b.most)};
      });
  return judge_nodes(share, [&](LocalId node) -> const char* {
    const auto [count, sum, least, most] = inputs[node];
    const double tolerance = 1e-3 * (most - least) + 1e-9 * std::abs(most);
    return std::abs(answer[node] - sum / count) <= tolerance
               ? nullptr
               : "it is not yet near its component's mean input";
  });
}

}  // namespace lockstep
