# Most of the time that a small source file takes goes into templates that its neighbours instantiate too. So the sources
# of a directory are compiled as one translation unit, and each is optimised only as far as that makes it faster.

# Pairs of a pattern and an optimisation level, for release builds. The first match counts, and the default is O2.
set(LOCKSTEP_OPTIMISATION_LEVELS
  "^runtime/(events|kernels|operations|rounds|values|walkers)/" O3
  "^experiments/(cli|commands|compare|recipes|studies)/" Og
  "^experiments/laboratory/(conditions|fault_table|replay)" Og
  "^experiments/training/(geometric_weights|model_on_data|protocol|training_options|training_state|worker_options)" Og
  "^models/learned/" Og
  "^runtime/training/(gradient_check|playground)" Og)

# Pairs of a pattern and the name of a unit. The first match counts, and the default is the source's directory.
set(LOCKSTEP_UNITY_GROUPS
  "^experiments/commands/[a-e]" commands_a_to_e
  "^experiments/(compare|recipes|laboratory|training)/" runs
  "^experiments/(diagnosis|diffusion|sampling)/" subgraphs
  "^experiments/data/([a-z_]+\\.cpp|readers/)" readers
  "^models/learned/" learned
  "^models/(recipes/|walkers/|[a-z_]+\\.cpp)" recipes
  "^partitions/(support/json|formats/node_link)" json
  "^partitions/(io|mpi|support)/" io
  "^partitions/(generators|graph)/" graph
  "^runtime/(events|rounds|walkers)/" rounds
  "^runtime/(operations|values)/" operations
  "^runtime/(reactions|recurrence)/" reactions)

# Sets `result` to the value of the first pair in the list `rules_name` whose pattern matches `source`, else to `default`.
function(lockstep_match_rule result rules_name source default)
  set(${result} ${default} PARENT_SCOPE)
  set(rules ${${rules_name}})
  while(rules)
    list(POP_FRONT rules pattern value)
    if(source MATCHES "${pattern}")
      set(${result} ${value} PARENT_SCOPE)
      return()
    endif()
  endwhile()
endfunction()

# Sources with uncommitted changes are compiled on their own, so that each further edit recompiles one file only.
find_package(Git QUIET)
if(GIT_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} ls-files --modified --others --exclude-standard "*.cpp"
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE edited_sources ERROR_QUIET)
  string(REGEX MATCHALL "[^\n]+" edited_sources "${edited_sources}")
  list(LENGTH edited_sources edited_count)
  if(edited_count LESS_EQUAL 8)
    set(LOCKSTEP_EDITED_SOURCES ${edited_sources})
  endif()
endif()

# An object library with the flags and the precompiled header of `level`. Further arguments are its sources.
function(lockstep_add_objects target level)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${LOCKSTEP_UNITY} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-${level}>)
  target_link_libraries(${target} PRIVATE lockstep_options fmt::fmt tsl::robin_map lockstep_random123)
  if(TARGET lockstep_pch_${level} AND NOT target STREQUAL "lockstep_pch_${level}")
    target_precompile_headers(${target} REUSE_FROM lockstep_pch_${level})
  endif()
endfunction()

set(LOCKSTEP_COMMON_HEADERS
  <algorithm> <array> <atomic> <cmath> <cstring> <functional> <map> <memory> <memory_resource> <numeric> <optional>
  <queue> <ranges> <set> <span> <string> <variant> <vector> <fmt/format.h> <tsl/robin_map.h> <tsl/robin_set.h>)

# A precompiled header imposes the optimisation level that it was built with, so each level has its own.
file(CONFIGURE OUTPUT generated/empty.cpp CONTENT "")
foreach(level Og O2)
  lockstep_add_objects(lockstep_pch_${level} ${level} ${PROJECT_BINARY_DIR}/generated/empty.cpp)
  target_precompile_headers(lockstep_pch_${level} PRIVATE ${LOCKSTEP_COMMON_HEADERS})
endforeach()
target_precompile_headers(lockstep_pch_Og PRIVATE <nlohmann/json.hpp>)

# Compiles the sources, which are relative to the project's root, into object libraries named `prefix`_LEVEL. Sets `result`
# to their names, most optimised first, because the linker keeps the first copy of an inline function.
function(lockstep_compile_sources result prefix)
  foreach(source IN LISTS ARGN)
    lockstep_match_rule(level LOCKSTEP_OPTIMISATION_LEVELS ${source} O2)
    if(NOT TARGET ${prefix}_${level})
      lockstep_add_objects(${prefix}_${level} ${level})
    endif()
    target_sources(${prefix}_${level} PRIVATE ${PROJECT_SOURCE_DIR}/${source})
    if(NOT source IN_LIST LOCKSTEP_EDITED_SOURCES)
      cmake_path(GET source PARENT_PATH directory)
      cmake_path(GET directory FILENAME directory)
      lockstep_match_rule(group LOCKSTEP_UNITY_GROUPS ${source} ${directory})
      set_source_files_properties(${PROJECT_SOURCE_DIR}/${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set(${result} "")
  foreach(level O3 O2 Og)
    if(TARGET ${prefix}_${level})
      list(APPEND ${result} ${prefix}_${level})
    endif()
  endforeach()
  return(PROPAGATE ${result})
endfunction()
