# All that repdiff and its tests need, without root. docs/install.md has the commands.
name: repdiff
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - bzip2
  - cereal
  - eccodes
  - expat
  - fmt
  - hdf5
  - isa-l
  - libaec
  - libarchive
  - libdeflate
  - libhwy
  - libnetcdf
  - libpng
  - lz4-c
  - nlohmann_json
  - openjpeg
  - openmpi
  - pcre2
  - tbb-devel
  - tomlplusplus
  - xz
  - zlib
  - zstd
  # For the tests only.
  - catch2
  - fortran-compiler
  - git
  - h5py
  - jsonschema
  - markdown-it-py
  - mpfr
  - netcdf4
  - numpy
  - pytest
  - python-eccodes
  - pyyaml
