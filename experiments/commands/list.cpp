#include "experiments/cli/command.hpp"
#include "experiments/compare/challenge.hpp"
#include "experiments/sampling/sampler.hpp"
#include "models/isomorphism/graph_test.hpp"
#include "models/learned/model.hpp"
#include "models/structure/embedding.hpp"
#include "models/structure/rewiring.hpp"
#include "partitions/generators/generator.hpp"
#include "runtime/walkers/walker.hpp"

namespace lockstep {
namespace {

template <class Entry>
Json described() {
  Json all = Json::object();
  for (const auto& [name, entry] : Registry<Entry>::entries()) {
    std::string text = entry.summary;
    if constexpr (requires { entry.parameters; }) {
      if (!entry.parameters.empty()) text += fmt::format(" ({})", joined(entry.parameters));
    }
    if constexpr (requires { entry.suffixes; }) {
      if (!entry.suffixes.empty())
        text += fmt::format(" ({}{})", joined(entry.suffixes, " "),
                            entry.write != nullptr ? "; also written" : "");
    }
    all[name] = text;
  }
  return all;
}

Json list(Invocation& invocation) {
  Json formats = described<GraphFormat>();
  formats.update(described<DataLayout>());
  Json all{{"algorithms", described<Algorithm>()},     {"models", described<Model>()},
           {"tasks", described<GeneratedTask>()},      {"tests", described<GraphTest>()},
           {"walkers", described<WalkerKind>()},       {"embeddings", described<EmbeddingMethod>()},
           {"rewirings", described<RewiringMethod>()}, {"samplers", described<SamplerKind>()},
           {"generators", described<Generator>()},     {"formats", formats},
           {"problems", described<Challenge>()}};
  if (!invocation.settings.has("kind")) return all;
  const std::string& kind = invocation.settings.text("kind");
  if (all.contains(kind)) return {{kind, all[kind]}};
  std::vector<std::string> kinds;
  for (const auto& item : all.items()) kinds.push_back(item.key());
  throw InputError("unknown kind {}; {}", in_quotes(kind), suggest(kind, kinds));
}

const Register<Command> list_command(
    {.name = "list",
     .summary = "Name every algorithm, model, task, generator, format and method",
     .example = "lockstep list generators",
     .argument = {"kind", "KIND", "only the algorithms, models, tasks, generators, formats, ..."},
     .run = list,
     .needs_argument = false});

}  // namespace
}  // namespace lockstep
