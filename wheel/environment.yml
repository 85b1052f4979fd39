# What `./dev wheel` builds with, and takes the wheel's libraries from.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.25
  - gxx_linux-64
  - gcc_linux-64
  - ninja
  - patchelf
  - pkg-config
  - python
  - python-build
  - scikit-build-core
  - sysroot_linux-64 =2.28
  - wheel
  - bzip2
  # A version that src/formats/grib/concepts.cpp lists; with another, GRIB takes longer to start.
  - eccodes =2.48.0
  - expat
  - fmt
  - hdf5 * nompi_*
  - isa-l
  - libaec
  # The other build links LZO, which is under the GPL.
  - libarchive * lgpl_*
  - libdeflate
  - libhwy
  - libnetcdf * nompi_*
  - libpng
  - lz4-c
  - nlohmann_json
  - openjpeg >=2.5
  - pcre2
  - tbb-devel
  - tomlplusplus
  - xz
  - zlib
  - zstd
