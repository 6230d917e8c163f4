#include "runtime/rounds/chain_runner.hpp"

#include "runtime/events/round_engine_adapter.hpp"

namespace lockstep {

ChainRunner::ChainRunner(const Wiring& wiring, const Declaration& needs, const RunOptions& options,
                         RunSummary& summary)
    : wiring_(wiring), context_{options, nullptr, summary} {
  require_model(needs, options, get_share().facts);
  if (needs.network != Network::async && Laboratory::is_needed(options))
    laboratory_ = std::make_unique<Laboratory>(get_share(), options);
  context_.laboratory = laboratory_.get();
}

ChainRunner::~ChainRunner() = default;

const Wiring& ChainRunner::get_wiring(bool per_port) {
  if (per_port && !port_wiring_) port_wiring_ = std::make_unique<Wiring>(Wiring::for_ports(get_share()));
  return per_port ? *port_wiring_ : wiring_;
}

void ChainRunner::run_engine(RoundEngine& engine) {
  context_.options.network == Network::async ? run_synchronised(engine, get_wiring(true))
                                             : engine.run_program();
}

void ChainRunner::finish_run() {
  if (laboratory_) context_.summary.observed = std::move(*laboratory_).finish(context_.summary.ledger);
}

}  // namespace lockstep
