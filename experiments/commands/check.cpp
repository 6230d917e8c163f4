#include "experiments/cli/command.hpp"
#include "models/learned/trial.hpp"

namespace lockstep {
namespace {

Json check(Invocation& invocation) {
  const Settings& given = invocation.settings;
  const Model& model = model_of(given);
  if (model.reads_labels)
    throw InputError("{} reads labels, which the check's graph does not have", model.name);
  const Subject subject = given.flag("on-graphs") ? Subject::graph : Subject::node;
  const Soundness found =
      check_soundness(invocation.comm, code_of(model.name, {{"layers", "2"}, {"objects", "5"}}, subject),
                      {.directed = given.flag("directed"),
                       .partitioner = given.text_or("partitioner", "hash"),
                       .seed = invocation.seed()});
  if (!found.passes()) invocation.failure = fmt::format("{} fails the check", model.name);
  return {{"model", model.name},
          {"gradient_error", found.gradient_is_estimate ? Json() : Json(found.gradient_error)},
          {"gradient_error_tensor", found.gradient_is_estimate ? Json() : Json(found.gradient_error_tensor)},
          {"gradient_is_estimate", found.gradient_is_estimate},
          {"output_difference", found.output_difference},
          {"gradient_difference", found.gradient_difference},
          {"gradient_difference_tensor", found.gradient_difference_tensor},
          {"same_ledger", found.same_ledger},
          {"valid", found.passes()}};
}

const Register<Command> check_command(
    {"check",
     "Check a model's gradient against finite differences, and its results against one unfused rank's",
     "mpirun -np 2 lockstep check gcn",
     {"model", "MODEL", "see `list models`"},
     {{"directed", "", "on a directed graph"},
      {"on-graphs", "", "with a prediction per graph, not per node"}},
     check});

}  // namespace
}  // namespace lockstep
