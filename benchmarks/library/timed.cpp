// Times one program through the library, on one thread, and prints as JSON what its limit follows from.
//   timed run ALGORITHM GRAPH [--inputs]       each node's input is its id modulo 100
//   timed train MODEL DATA [--OPTION VALUE]...
//   timed loops - GRAPH
#include <iostream>
#include <nlohmann/json.hpp>

#include "experiments/training/model_on_data.hpp"
#include "models/algorithm.hpp"
#include "partitions/partitioners/partitioner.hpp"
#include "runtime/kernels/tally.hpp"

namespace {

using namespace lockstep;

template <class Work>
double best_seconds(const Work& work) {
  double best = INFINITY;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Stopwatch stopwatch;
    work();
    best = std::min(best, stopwatch.seconds());
  }
  return best;
}

/// Two bare loops that pass one word over every port: all nodes at once, and as a wave through each
/// component.
nlohmann::json bare_loops(const Share& share) {
  const Ports<LocalId>& ports = share.ports;
  Array<uint64_t> words(share.owned, 1);
  Array<uint64_t> sums(share.owned);
  const double sweep = best_seconds([&] {
    for (size_t node = 0; node < share.owned; ++node) {
      uint64_t sum = 0;
      for (const LocalId neighbour : ports.of(node)) sum += words[neighbour];
      sums[node] = sum;
    }
    words.swap(sums);
  });
  Array<uint32_t> queue(share.owned, 0);
  const double wave = best_seconds([&] {
    std::ranges::fill(words, 0);
    for (size_t head = 0, tail = 0, start = 0; head < share.owned; ++head) {
      if (head == tail) {
        while (words[start] != 0) ++start;
        words[start] = 1;
        queue[tail++] = start;
      }
      for (const LocalId neighbour : ports.of(queue[head])) {
        if (words[neighbour] != 0) continue;
        words[neighbour] = words[queue[head]] + 1;
        queue[tail++] = neighbour;
      }
    }
  });
  return {{"ports", ports.neighbours.size()}, {"sweep", sweep}, {"wave", wave}};
}

nlohmann::json run(const Algorithm& algorithm, const Share& share, bool with_inputs) {
  const Wiring wiring = Wiring::for_broadcasts(share);
  Array<double> inputs;
  if (with_inputs) {
    for (const GlobalId id : share.owned_ids()) inputs.push_back(static_cast<double>(id % 100));
  }
  const Question question{share, {}, {.source = global_id(0), .inputs = inputs}};
  const Stopwatch stopwatch;
  const Outcome outcome = algorithm.run(wiring, question);
  const double seconds = stopwatch.seconds();
  if (!algorithm.check(question, outcome.answer).valid) throw RunError("the answer is invalid");
  return {{"seconds", seconds},
          {"rounds", outcome.ledger.rounds},
          {"messages", outcome.ledger.messages},
          {"bits", outcome.ledger.bits}};
}

nlohmann::json train(Dataset data, const Settings& settings) {
  ModelOnData model = ModelOnData::to_train(std::move(data), settings, {});
  const Stopwatch stopwatch;
  model.train();
  return {{"seconds", stopwatch.seconds()},
          {"multiply_adds", kernels::tally.multiply_adds},
          {"link_floats", kernels::tally.link_floats}};
}

nlohmann::json timed(const std::vector<std::string>& words) {
  const std::string& job = words.at(0);
  Dataset data = load_dataset({.comm = Communicator::world(), .source = words.at(2)});
  if (job == "train") {
    Settings settings{{"model", words[1]}, {"data", words[2]}};
    for (size_t i = 3; i < words.size(); i += 2) settings.set(words[i].substr(2), words.at(i + 1));
    return train(std::move(data), settings);
  }
  const Share share = partition_and_distribute(data.graph, {});
  return job == "run" ? run(Registry<Algorithm>::get(words[1]), share, words.size() > 3) : bare_loops(share);
}

}  // namespace

int main(int count, char** words) {
  const MpiSession session;
  configure_threads(1, 1);
  std::cout << timed({words + 1, words + count}) << '\n';
}
