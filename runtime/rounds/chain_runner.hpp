#pragma once

#include "runtime/rounds/round_engine.hpp"

namespace lockstep {

/// The state of a run that lasts through a chain of programs: its conditions, ledger and clock.
class ChainRunner {
 public:
  /// `needs` is `needs_of` the chain's last program. `wiring` is Wiring::for_broadcasts of the share.
  ChainRunner(const Wiring& wiring, const Declaration& needs, const RunOptions& options, RunSummary& summary);
  ~ChainRunner();

  const Share& get_share() const { return *wiring_.share; }
  const RunContext& get_context() const { return context_; }
  /// Collective: the wiring with a slot per port, or per node.
  const Wiring& get_wiring(bool per_port);

  /// Collective: runs the program of `engine` in rounds or under a synchroniser, as the options say.
  void run_engine(RoundEngine& engine);
  /// Collective: adds the laboratory's observations to the summary.
  void finish_run();

 private:
  const Wiring& wiring_;
  std::unique_ptr<Wiring> port_wiring_;
  std::unique_ptr<Laboratory> laboratory_;
  RunContext context_;
};

}  // namespace lockstep
