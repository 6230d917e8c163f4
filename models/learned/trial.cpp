#include "models/learned/trial.hpp"

namespace lockstep {

ForwardCode code_of(const std::string& name, Settings settings, Subject subject) {
  const Model& model = Registry<Model>::get(name);
  settings.fill_from({{"hidden", "8"}, {"heads", "2"}, {"output-heads", "2"}});
  fill_defaults(settings, model, subject);
  return [&model, settings, subject](const Learner& self, const Scope& weights) {
    return network(self, weights, model, settings, subject, 3);
  };
}

}  // namespace lockstep
