find_package(GTest REQUIRED)

set(CMAKE_UNITY_BUILD ${LOCKSTEP_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 7)
list(TRANSFORM LOCKSTEP_EDITED_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE edited_paths)
set_source_files_properties(${edited_paths} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(lockstep_test_support STATIC
  support/main.cpp support/helpers.cpp support/locality.cpp support/program_suite.cpp fuzz/parsers.cpp)
target_include_directories(lockstep_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lockstep_test_support PUBLIC lockstep::experiments GTest::gtest GTest::gmock)
target_compile_definitions(lockstep_test_support PUBLIC LOCKSTEP_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# Optimising the tests themselves costs more time than it saves.
target_compile_options(lockstep_test_support PUBLIC -O0)
target_precompile_headers(lockstep_test_support PRIVATE ${LOCKSTEP_COMMON_HEADERS} <gmock/gmock.h> <nlohmann/json.hpp>)

set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_odls_base_sigkill_timeout=0
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  # Tests run in parallel, so a waiting rank or thread must not spin.
  OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive)

set(timeout 600)
if(LOCKSTEP_SANITIZE)
  set(timeout 3600)
endif()

# One program from `sources`, run on each of `ranks`. A hang is a failure.
function(lockstep_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;RANKS")
  add_executable(${name}_tests ${test_SOURCES})
  target_link_libraries(${name}_tests PRIVATE lockstep_test_support)
  target_precompile_headers(${name}_tests REUSE_FROM lockstep_test_support)
  foreach(ranks IN LISTS test_RANKS)
    set(launcher "")
    if(ranks GREATER 1)
      set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
    endif()
    add_test(NAME ${name}.ranks-${ranks} COMMAND ${launcher} $<TARGET_FILE:${name}_tests>)
    # A rank that shares its core with another test waits a whole time slice in each collective.
    set_tests_properties(${name}.ranks-${ranks} PROPERTIES PROCESSORS ${ranks}
                         TIMEOUT ${timeout} SKIP_RETURN_CODE 77 ENVIRONMENT "${mpi_environment}")
  endforeach()
endfunction()

foreach(name type IN ZIP_LISTS LOCKSTEP_PROGRAM_FILES LOCKSTEP_PROGRAM_TYPES)
  string(APPEND includes "#include \"models/designed/${name}.hpp\"\n")
  string(APPEND tests "TEST(${type}, IsRunFaithfully) { expect_faithful<${type}>(); }\n")
endforeach()
configure_file(support/every_program.cpp.in every_program.cpp @ONLY)
# The reference engines do most of the tests' own work, so they are worth optimising.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/every_program.cpp PROPERTIES
  COMPILE_OPTIONS -Og SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

foreach(layer partitions runtime models experiments)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(layer STREQUAL "models")
    list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/every_program.cpp)
  endif()
  lockstep_test(${layer} SOURCES ${sources} RANKS 1 2 3 5)
endforeach()

lockstep_test(real_data SOURCES real_data_test.cpp RANKS 1 2 3)
foreach(name command_line studies tables report)
  lockstep_test(${name} SOURCES ${name}_test.cpp RANKS 1)
  add_dependencies(${name}_tests lockstep)
  target_compile_definitions(${name}_tests PRIVATE
    LOCKSTEP_PROGRAM="$<TARGET_FILE:lockstep>" LOCKSTEP_MPIEXEC="${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
endforeach()

target_sources(command_line_tests PRIVATE manual_test.cpp released_files_test.cpp)
target_compile_definitions(command_line_tests PRIVATE LOCKSTEP_SOURCE="${PROJECT_SOURCE_DIR}")

foreach(name interruptions namespaces)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cluster/${name} $<TARGET_FILE:lockstep> ${MPIEXEC_EXECUTABLE})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} SKIP_RETURN_CODE 77 ENVIRONMENT "${mpi_environment}")
endforeach()

if(LOCKSTEP_FUZZ)
  add_executable(fuzz_parsers fuzz/fuzz_parsers.cpp fuzz/parsers.cpp)
  target_include_directories(fuzz_parsers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(fuzz_parsers PRIVATE lockstep::experiments -fsanitize=fuzzer)
else()
  add_library(fuzz_parsers OBJECT fuzz/fuzz_parsers.cpp)  # so that it keeps compiling
  target_link_libraries(fuzz_parsers PRIVATE lockstep_test_support)
endif()

add_library(starters OBJECT ../starters/designed.cpp ../starters/learned.cpp)  # so that they are linted
target_link_libraries(starters PRIVATE lockstep::models)
target_compile_options(starters PRIVATE -O0)
set_target_properties(starters PROPERTIES UNITY_BUILD OFF)
add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/test ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
set_tests_properties(package PROPERTIES TIMEOUT ${timeout} ENVIRONMENT "${mpi_environment}")
