#include "runtime/values/memory_estimate.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <set>

namespace lockstep {
namespace {

// A row has a key and a host; a link has a source, a port, a place in the reverse and a share of the offsets.
constexpr double index_bytes = 32;

double row_bytes(const Operation* value) { return static_cast<double>(value->width * sizeof(float)); }

}  // namespace

MemoryEstimate::MemoryEstimate(const std::vector<PlacedStage>& stages) {
  std::map<const Domain*, size_t> places;
  const auto place_of = [&](const Domain* domain) {
    const auto [entry, is_new] = places.try_emplace(domain, domains_.size());
    if (is_new) {
      domains_.push_back(domain);
      changes_.push_back({entry->second, index_bytes});
    }
    return entry->second;
  };
  std::set<const Operation*> held;
  const auto hold = [&](const Operation* value) {
    if (held.insert(value).second) changes_.push_back({place_of(value->domain), row_bytes(value)});
  };
  const auto release = [&](const Operation* value) {
    if (held.erase(value) > 0) changes_.push_back({place_of(value->domain), -row_bytes(value)});
  };
  for (const PlacedStage& stage : stages) {
    for (const PlacedStage::Step& step : stage.steps) {
      place_of(step.operation->domain);
      if (step.operation->channel != nullptr) place_of(&step.operation->channel->links);
      for (const Place& input : step.in) {
        place_of(input.value->domain);
        if (input.value->mode == Operation::Mode::given) hold(input.value);
      }
    }
  }
  for (const PlacedStage& stage : stages) {
    for (const auto [value, replaces] : stage.stores) {
      release(replaces);
      hold(value);
    }
    std::ranges::for_each(stage.frees, release);
  }
}

bool MemoryEstimate::covers_overlays() const {
  return std::ranges::any_of(domains_, [](const Domain* domain) {
    return domain->estimate && domain->kind == Domain::Kind::rows && domain->name != "nodes";
  });
}

double MemoryEstimate::require_fit(Trace& trace, Scene& scene) {
  trace.unbind();
  const Communicator& comm = scene.share.comm;
  std::vector<double> sizes;
  sizes.reserve(domains_.size());
  for (const Domain* domain : domains_) sizes.push_back(domain->estimate ? domain->estimate(scene) : 0);
  double own = 0;
  for (double now = 0; const Change& change : changes_)
    own = std::max(own, now += change.bytes_per_row * sizes[change.place]);

  // One reduction adds up the sizes and tells every rank's bytes.
  sizes.resize(domains_.size() + comm.size(), 0);
  const std::span by_rank = std::span(sizes).last(comm.size());
  by_rank[comm.rank()] = own;
  comm.reduce(Reduction::sum, sizes);
  const double bytes =
      std::max(std::ranges::max(by_rank), std::reduce(by_rank.begin(), by_rank.end()) / comm.hosts());
  size_t largest = 0;
  const auto rows_of = [&](size_t place) {
    return domains_[place]->kind == Domain::Kind::rows ? sizes[place] : -1;
  };
  for (size_t place = 0; place < domains_.size(); ++place)
    largest = rows_of(place) > rows_of(largest) ? place : largest;
  require_memory(bytes, fmt::format("one pass of this model, with some {:.3g} rows for the {},",
                                    sizes[largest], domains_[largest]->name));
  return own;
}

}  // namespace lockstep
