cmake_minimum_required(VERSION 4.4)
project(lockstep VERSION 0.1.0 LANGUAGES CXX)
include(cmake/RequireCompiler.cmake)

option(LOCKSTEP_PORTABLE "Run on any processor of this architecture, at some cost in speed" OFF)
option(LOCKSTEP_WERROR "Enable compiler warnings, as errors" OFF)
option(LOCKSTEP_TESTS "Build the tests" ON)
option(LOCKSTEP_UNITY "Compile the sources of a directory as one translation unit" ON)
option(LOCKSTEP_FUZZ "Build the fuzz target; needs Clang" OFF)
set(LOCKSTEP_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/UnityBuild.cmake)
include(cmake/Layers.cmake)
include(cmake/Report.cmake)

# The only source with OpenMP directives. With -fopenmp the others could not use the precompiled header.
set_source_files_properties(partitions/support/threads.cpp PROPERTIES
  COMPILE_FLAGS "${OpenMP_CXX_FLAGS}" SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

lockstep_layer(partitions
  PUBLIC lockstep_options fmt::fmt tsl::robin_map lockstep_random123 nlohmann_json::nlohmann_json
  PRIVATE MPI::MPI_CXX spdlog::spdlog LibArchive::LibArchive ZLIB::ZLIB lockstep_zstd
          pugixml::pugixml lockstep_metis lockstep_qhull lockstep_utf8proc lockstep_xxhash
          $<LINK_ONLY:OpenMP::OpenMP_CXX>)

lockstep_layer(runtime
  PUBLIC lockstep::partitions
  PRIVATE Eigen3::Eigen lockstep_xxhash lockstep_xsmm)

lockstep_register_programs(registrations)
lockstep_layer(models GENERATED ${registrations} PUBLIC lockstep::runtime PRIVATE lockstep_nauty)

lockstep_embed_starters(starters)
lockstep_embed_report(report_page)
lockstep_layer(experiments
  GENERATED ${starters} ${report_page}
  PUBLIC lockstep::models
  PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus pugixml::pugixml lockstep_utf8proc
  DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}")

add_executable(lockstep experiments/main.cpp)
target_link_libraries(lockstep PRIVATE lockstep::experiments)

# The same `main`, for programs outside this repository.
add_library(lockstep_main STATIC experiments/main.cpp)
set_target_properties(lockstep_main PROPERTIES EXPORT_NAME main POSITION_INDEPENDENT_CODE ON)
target_link_libraries(lockstep_main PUBLIC lockstep::experiments)

add_executable(machine_limits benchmarks/machine_limits.cpp)
target_link_libraries(machine_limits PRIVATE lockstep::runtime)
add_library(timed OBJECT benchmarks/library/timed.cpp)  # so that it keeps compiling
target_link_libraries(timed PRIVATE lockstep::experiments)

include(cmake/Package.cmake)

if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
