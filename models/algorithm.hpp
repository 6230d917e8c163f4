#pragma once

#include <functional>
#include <string>

#include "models/answer.hpp"
#include "partitions/support/registry.hpp"
#include "partitions/support/stopwatch.hpp"
#include "runtime/rounds/footprint.hpp"
#include "runtime/rounds/run_rounds.hpp"

namespace lockstep {

struct Outcome {
  Answer answer;
  Ledger ledger;
  bool finished = false;
  Observations observed = {};
  Timing timing = {};
};

/// A designed program together with its problem's checker, as the command line runs it.
struct Algorithm {
  static constexpr const char* kind = "algorithm";
  std::string name;
  std::string summary;
  Declaration declaration;
  bool outputs_one_number;
  /// The default cap on rounds, iterations aside.
  int64_t (*round_cap)(int64_t nodes);
  /// Both are collective.
  std::function<Outcome(const Wiring&, const Question&)> run;
  std::function<Verdict(const Question&, const Answer&)> check;
  Footprint footprint = {};
  bool uses_weights = false;  // set if its problem declares `uses_weights`
};

/// The registry entry of a program that names its `Problem` and has an `output`. One that may take more than
/// 4 n rounds has `static int64_t rounds_per_node(int64_t nodes)`.
template <class Program>
Algorithm algorithm_of() {
  using Problem = typename Program::Problem;
  using Output = typename Problem::Output;
  constexpr Uses uses = Program::declaration.uses;
  static_assert(
      std::is_constructible_v<Program, const Parameters&> == (uses.iterations || uses.hops || uses.damping),
      "a program that is made from Parameters declares which it `uses`, and no other does");
  const auto round_cap = [](int64_t nodes) {
    int64_t per_node = 4;
    if constexpr (requires { Program::rounds_per_node(nodes); }) per_node = Program::rounds_per_node(nodes);
    return per_node * nodes + 10'000;
  };
  const auto run = [](const Wiring& wiring, const Question& question) {
    if constexpr (requires { Problem::admit(question); }) Problem::admit(question);
    auto result = run_rounds(wiring, make_program<Program>(question.parameters), question.options);
    return Outcome{answer_of(question.share, result), result.ledger, result.finished,
                   std::move(result.observed), result.timing};
  };
  const auto check = [](const Question& question, const Answer& answer) {
    return Problem::check(question, std::get<typename AnswerFor<Output>::Type>(answer));
  };
  return {Program::declaration.name,
          Program::declaration.summary,
          needs_of<Program>(),
          !std::is_class_v<Output>,
          round_cap,
          +run,
          +check,
          footprint_of<Program>(),
          requires { requires Problem::uses_weights; }};
}

}  // namespace lockstep
