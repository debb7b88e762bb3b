# Everything that `make test` needs, without root:
#
#     micromamba create --file environment.yml && micromamba activate gridwright
name: gridwright
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - sysroot_linux-64=2.28  # So that the program also runs on RHEL 8.
  - ccache
  - cmake>=3.25
  - make
  - ninja
  - nodejs>=18
  - pkg-config

  - cli11
  - coin-or-cbc
  - cpp-httplib
  - fmt
  - icu
  - libabseil
  - libarchive
  - zlib
  - libboost-devel
  - metis
  - nlohmann_json
  - openmpi
  - pugixml
  - pybind11
  - python>=3.11
  - simdjson
  - scikit-build-core
  - tbb-devel
  - tomlplusplus
  - tzdata

  - bzip2
  - gmock
  - gtest
  - ipykernel
  - matplotlib-base
  - nbclient
  - numpy
  - pandas
  - pytest
  - strace
  - xz
  - zstd
