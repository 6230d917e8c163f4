#include "support/program_suite.hpp"

#include "partitions/generators/generator.hpp"

namespace lockstep::test {
namespace {

struct RunDigest {
  uint64_t outputs = 0;
  Ledger ledger = {};
  Timing timing = {};
  bool operator==(const RunDigest&) const = default;
};

struct Case {
  std::string graph;
  Asynchrony asynchrony = {};
};

std::vector<Case> cases_for(const Candidate& program) {
  if (program.needs.network == Network::async) {
    return {{"gnp:n=2,p=0"},
            {"ring:n=40,weights=1..3", {"constant:ticks=2"}},
            {"ring:n=23", {"exponential:mean=6,min=2", false}},
            {"gnp:n=60,p=0.08,weights=0..4", {"normal:mean=5,sd=3"}},
            {"star:n=30", {"uniform:min=3,max=8", false}}};
  }
  // No edges, fewer nodes than ranks, long paths, hubs, and enough nodes for threads and for pulling.
  return {{"path:n=1"},
          {"gnp:n=7,p=0"},
          {"path:n=3"},
          {"ring:n=40,weights=1..3"},
          {"star:n=30"},
          {"gnp:n=60,p=0.08,weights=0..4"},
          {"grid:rows=9,cols=11,weights=0.5..2.5"},
          {fmt::format("rmat:scale={},degree=6,weights=1..50", program.searches_from_all ? 7 : 12)}};
}

}  // namespace

bool admits_graph(const Declaration& needs, std::string_view spec, bool directed) {
  const std::string_view name = needs.name;
  if (name == "ring-leader" && !spec.starts_with("ring")) return false;
  if (name == "cole-vishkin" && !spec.starts_with("ring") && !spec.starts_with("path")) return false;
  if (name == "path-finding" && !spec.starts_with("path") && !spec.starts_with("star")) return false;
  return !directed || !needs.undirected_only;
}

void expect_reference_results(const Candidate& program) {
  const bool reacts = program.needs.network == Network::async;
  for (const Case& tried : cases_for(program)) {
    for (const bool directed : {false, true}) {
      if (!admits_graph(program.needs, tried.graph, directed)) continue;
      const auto result_on = [&](const Share& share, bool trace, const auto& run) {
        const auto ids = share.owned_ids().first(reacts ? share.owned : 0);
        const Array<double> inputs(ids.begin(), ids.end());
        const Outcome outcome =
            run(Question{share,
                         {.iterations = reacts ? std::optional<int64_t>(20) : std::nullopt},
                         {.seed = 7,
                          .source = global_id(0),
                          .inputs = inputs,
                          .trace = trace,
                          .asynchrony = tried.asynchrony}});
        EXPECT_TRUE(outcome.finished);
        return RunDigest{digest_of(share, outcome.answer), outcome.ledger, outcome.timing};
      };
      std::vector<RunDigest> reference(1);
      world().on_root([&] {
        const Graph whole = generate_graph({}, tried.graph, 1, directed);
        reference[0] = result_on(share_in_place(whole), false, [&](const Question& question) {
          return program.reference(whole, question);
        });
      });
      world().broadcast(reference);
      const RunDigest& expected = reference[0];
      for (const std::string partitioner : {"metis", "hash", "block"}) {
        SCOPED_TRACE(fmt::format("{}, directed {}, {}", tried.graph, directed, partitioner));
        const Share share = share_of(world(), tried.graph, partitioner, directed);
        // A trace takes the run through the laboratory.
        EXPECT_EQ(result_on(share, !reacts && partitioner == "block",
                            [&](const Question& question) {
                              return program.run(Wiring::for_broadcasts(share), question);
                            }),
                  expected);
      }
    }
  }
}

void expect_the_same_when_synchronised(const Candidate& program) {
  for (const std::string spec : {"gnp:n=14,p=0.17,weights=0..4", "ring:n=5"}) {
    for (const bool directed : {false, true}) {
      if (!admits_graph(program.needs, spec, directed)) continue;
      const Share share = share_of(world(), spec, "hash", directed);
      const Wiring wiring = Wiring::for_broadcasts(share);
      Question question{share, {}, {.seed = 7, .source = global_id(0)}};
      const Outcome expected = program.run(wiring, question);
      question.options.network = Network::async;
      for (const auto synchroniser : {Asynchrony::Synchroniser::alpha, Asynchrony::Synchroniser::beta}) {
        question.options.asynchrony = {"uniform:min=3,max=8", false, synchroniser};
        const Outcome outcome = program.run(wiring, question);
        EXPECT_TRUE(outcome.finished);
        EXPECT_EQ(outcome.ledger, expected.ledger);
        EXPECT_GT(outcome.timing.overhead.messages, 0);
        EXPECT_EQ(digest_of(share, outcome.answer), digest_of(share, expected.answer));
      }
    }
  }
}

}  // namespace lockstep::test
