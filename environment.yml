# All that building needs, without root: see docs/clusters.md.
name: lockstep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=16
  - cmake>=4.4
  - ninja
  - openmpi>=5  # or mpich; leave it out to use the site's MPI
  - metis>=5.2
  - cli11>=2.7
  - eigen>=5
  - fmt>=12
  - spdlog>=1.17
  - gtest
  - gmock
  - libarchive
  - libutf8proc
  - nauty
  - nlohmann_json
  - pugixml
  - qhull
  - tomlplusplus
  - tsl_robin_map
  - xxhash
  - zlib
  - zstd
