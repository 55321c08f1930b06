# All that `make` and `pip install .` need, without root. See docs/install.md.
name: eofcast
channels: [conda-forge, nodefaults]
dependencies:
  # Tools
  - binutils
  - c-compiler
  - cmake
  - cxx-compiler
  - gtest
  - make
  - ninja
  - pkg-config
  # Libraries
  - blosc
  - cli11
  - d3 5.*
  - eccodes
  - fmt
  - freexl
  - geotiff
  - gshhg-gmt
  - hdf5
  - icu
  - isa-l
  - libarchive
  - libboost-devel
  - libcurl
  - libhwy
  - libiconv
  - liblapacke
  - libnetcdf
  - libtiff
  - lz4-c
  - nlohmann_json
  - openblas
  - openssl
  - proj
  - pugixml
  - shapelib
  - tbb-devel
  - tomlplusplus
  - udunits2
  - zlib
  - zstd
  # Python
  - certifi
  - netcdf4
  - numpy
  - pandas
  - pip
  - python >=3.10
  - xarray
