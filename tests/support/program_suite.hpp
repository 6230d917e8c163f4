#pragma once

#include "models/algorithm.hpp"
#include "support/helpers.hpp"
#include "support/locality.hpp"
#include "support/reference_events.hpp"

namespace lockstep::test {

/// A designed program, on the real engine and on the reference.
struct Candidate {
  Declaration needs;
  bool searches_from_all;  // which the reference is too slow for on thousands of nodes
  decltype(Algorithm::run) run;
  Outcome (*reference)(const Graph& whole, const Question&);
};

template <class Program>
concept LimitsItsWork = requires { Program::Problem::most_work; };

template <class Program>
Candidate candidate_of(const Algorithm& algorithm) {
  const auto reference = [](const Graph& whole, const Question& question) {
    using Reference = std::conditional_t<Program::declaration.network == Network::async,
                                         ReferenceEvents<Program>, ReferenceEngine<Program>>;
    const auto result = Reference(whole, question.options).run(make_program<Program>(question.parameters));
    return Outcome{answer_of(question.share, result), result.ledger, result.finished, {}, result.timing};
  };
  return {algorithm.declaration, LimitsItsWork<Program>, algorithm.run, reference};
}

/// Whether the program runs on the generator `spec`. A few programs take only rings or trees.
bool admits_graph(const Declaration& needs, std::string_view spec, bool directed);

// Both are collective.
/// On many graphs and partitions, the engine gives the reference's outputs, ledger and times.
void expect_reference_results(const Candidate& program);
/// Under each synchroniser, the outputs and the ledger are those of rounds.
void expect_the_same_when_synchronised(const Candidate& program);

template <class Program>
void expect_faithful() {
  const Candidate program = candidate_of<Program>(Registry<Algorithm>::get(Program::declaration.name));
  expect_reference_results(program);
  if constexpr (Program::declaration.network != Network::async) {
    expect_locality<Program>();
    if (!program.needs.has_collective) expect_the_same_when_synchronised(program);
  }
}

}  // namespace lockstep::test
