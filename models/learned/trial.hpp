#pragma once

#include "models/learned/model.hpp"
#include "runtime/training/playground.hpp"

namespace lockstep {

/// A registered model to try in a Playground: with 3 outputs, and narrow unless `settings` say otherwise.
ForwardCode code_of(const std::string& name, Settings settings, Subject subject = Subject::node);

}  // namespace lockstep
