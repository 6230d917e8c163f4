#include "models/structure/rewiring.hpp"

#include "models/structure/members.hpp"
#include "partitions/support/log.hpp"

namespace lockstep {
namespace {

/// What became of one graph.
struct Course {
  int64_t steps = 0;
  bool converged = true;
  std::vector<Solved> gaps;
  double gap_seconds = 0;
};

Course follow(Rewirer& rewirer, const RewiringJob& job, bool shows_progress) {
  const RewiringPlan& plan = job.plan;
  Course course;
  bool changed = true;
  const auto measure = [&] {
    const Stopwatch stopwatch;
    if (std::exchange(changed, false)) {
      const Graph now = with_ports(job.graph, rewirer.ports());
      course.gaps.push_back(spectral_gap(SpectralGraph::of(now, job.placement), plan.solver()));
    } else {
      course.gaps.push_back(course.gaps.back());
      course.gaps.back().ledger = {};
    }
    course.gap_seconds += stopwatch.seconds();
  };
  const int64_t every = plan.gap_every.value_or(0) == 0 ? never : *plan.gap_every;
  if (plan.gap_every) measure();
  Progress progress("step", plan.steps);
  while (course.steps < plan.steps) {
    Coins coins(job.key, course.steps);
    const Rewirer::Outcome outcome = rewirer.step(coins);
    if (outcome == Rewirer::Outcome::finished) break;
    changed |= outcome == Rewirer::Outcome::changed;
    if (++course.steps % every == 0) measure();
    if (shows_progress && progress.due()) progress.show(course.steps, plan.method);
  }
  if (plan.gap_every && course.steps % every != 0) measure();
  course.converged = rewirer.converged();
  return course;
}

/// Collective. A graph that finished early keeps its last gap.
GapHistory history_of(const Graph& graph, const Members& members, const std::vector<Course>& courses,
                      int64_t every, int64_t steps) {
  const Communicator& comm = graph.comm;
  GapHistory history;
  for (int64_t step = 0; step < steps; step += every == 0 ? steps : std::min(every, steps))
    history.steps.push_back(step);
  history.steps.push_back(steps);
  const int64_t graphs = std::max<int64_t>(1, graph.graph_count);
  for (size_t i = 0; i < history.steps.size(); ++i) {
    const auto gap_of = [&](size_t member) {
      const std::vector<Solved>& gaps = courses[member].gaps;
      return std::array{gaps[std::min(i, gaps.size() - 1)].value / static_cast<double>(graphs)};
    };
    history.gaps.push_back(
        exact_sums<1>(comm, members.reports() ? members.size() : 0, graphs, {2}, gap_of)[0]);
  }
  std::vector<Ledger> ledgers(courses.size());
  for (size_t member = 0; member < courses.size(); ++member) {
    for (const Solved& gap : courses[member].gaps) {
      ledgers[member] += gap.ledger;
      history.largest_residual = std::max(history.largest_residual, gap.residual);
      history.converged &= gap.converged;
    }
  }
  history.largest_residual = comm.max(history.largest_residual);
  history.converged = !comm.any(!history.converged);
  history.ledger = members.total(ledgers);
  return history;
}

/// Collective: the graph with its new ports, and how they differ from the old.
Rewired compared(const Graph& before, Ports<GlobalId> ports) {
  Rewired result{with_ports(before, std::move(ports))};
  Graph& after = result.graph;
  after.facts.weighted = before.facts.weighted;
  after.names = before.names;
  after.graph_of = before.graph_of;
  after.graph_count = before.graph_count;
  result.added.assign(after.ports.neighbours.size(), 1);
  if (after.facts.weighted) after.ports.weights.assign(result.added.size(), 1);
  for (size_t row = 0; row < before.nodes.count(); ++row) {
    size_t port = after.ports.offsets[row];
    const size_t end = after.ports.offsets[row + 1];
    for (size_t old = before.ports.offsets[row]; old < before.ports.offsets[row + 1]; ++old) {
      const GlobalId neighbour = before.ports.neighbours[old];
      while (port < end && after.ports.neighbours[port] < neighbour) ++port;
      if (port < end && after.ports.neighbours[port] == neighbour) {
        result.added[port] = 0;
        if (after.facts.weighted) after.ports.weights[port] = before.ports.weights[old];
      } else if (before.id(row) < neighbour) {
        result.removed.add(before.id(row), neighbour);
      }
    }
  }
  return result;
}

}  // namespace

Rewired rewire(const Graph& graph, const RewiringPlan& plan) {
  const RewiringMethod& method = Registry<RewiringMethod>::get(plan.method);
  require_undirected(graph, "rewiring");
  const Members members(graph, plan.partition);
  std::vector<Course> courses(members.size());
  std::vector<Ports<GlobalId>> ports(members.size());
  std::vector<Ledger> ledgers(members.size());
  members.for_each([&](size_t member, const Graph& one, const Placement& placement) {
    const RewiringJob job{one, placement, plan,
                          hash_of(random_key(plan.seed, "rewire"), members.index(member))};
    const std::unique_ptr<Rewirer> rewirer = method.start(job);
    courses[member] = follow(*rewirer, job, graph.graph_count == 1);
    ports[member] = rewirer->ports();
    ledgers[member] = rewirer->ledger();
  });

  Rewired result = compared(graph, members.joined(std::move(ports)));
  for (const Course& course : courses) {
    result.steps = std::max(result.steps, course.steps);
    result.converged &= course.converged;
    result.gap_seconds += course.gap_seconds;
  }
  result.steps = graph.comm.max(result.steps);
  result.converged = !graph.comm.any(!result.converged);
  result.ledger = members.total(ledgers);
  if (plan.gap_every) result.history = history_of(graph, members, courses, *plan.gap_every, result.steps);
  return result;
}

}  // namespace lockstep
