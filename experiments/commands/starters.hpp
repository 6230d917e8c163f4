#pragma once
// The files of starters/, which the build embeds.

namespace lockstep::starters {

extern const char* const project;
extern const char* const designed;
extern const char* const learned;

}  // namespace lockstep::starters
