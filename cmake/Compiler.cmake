set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CheckCXXCompilerFlag)

add_compile_options(-fno-semantic-interposition)
# GCC collects its garbage from 128 MB on, and each pass marks the whole precompiled header. This raises that to 512 MB.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
if(LOCKSTEP_WERROR)
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
endif()

# The round engine is a template, so users' programs are compiled with these too.
add_library(lockstep_options INTERFACE)
set_target_properties(lockstep_options PROPERTIES EXPORT_NAME options)
target_compile_features(lockstep_options INTERFACE cxx_std_23)
target_compile_options(lockstep_options INTERFACE $<$<CONFIG:>:-O3> -fno-math-errno -fno-trapping-math)
# The compiler must not choose where to fuse a multiply and an add: it may choose differently in two copies
# of a loop, and equal nodes would then get unequal bits.
target_compile_options(lockstep_options INTERFACE -ffp-contract=off)
if(NOT LOCKSTEP_PORTABLE)
  check_cxx_compiler_flag(-march=native LOCKSTEP_HAS_MARCH_NATIVE)
  if(LOCKSTEP_HAS_MARCH_NATIVE)
    target_compile_options(lockstep_options INTERFACE -march=native)
  endif()
endif()

if(LOCKSTEP_SANITIZE)
  target_compile_options(lockstep_options INTERFACE -fsanitize=${LOCKSTEP_SANITIZE} -fno-sanitize-recover=all
                         -fno-omit-frame-pointer)
  target_link_options(lockstep_options INTERFACE -fsanitize=${LOCKSTEP_SANITIZE})
endif()
if(LOCKSTEP_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_program(LOCKSTEP_CCACHE ccache DOC "The compiler cache; OFF for none")
if(LOCKSTEP_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache's manual requires both settings for precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${LOCKSTEP_CCACHE})
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endif()
