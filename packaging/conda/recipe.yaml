# For rattler-build. `make conda` runs it, and passes on the version of CMakeLists.txt.
package:
  name: eofcast
  version: ${{ env.get("EOFCAST_VERSION") }}

source:
  path: ../..

build:
  number: 0
  script:
    - export CMAKE_GENERATOR=Ninja
    - $PYTHON -m pip install . --no-deps --no-build-isolation --verbose -Cbuild-dir=build
    # The program itself, which starts at once, takes the place of the package's command.
    - cmake --build build --target eofcast_cli
    - rm $PREFIX/bin/eofcast
    - cmake --install build --component program --prefix $PREFIX --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - pkg-config
  host:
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
    - nanobind >=2.4
    - pip
    - python
    - scikit-build-core >=0.11
  run:
    # These two do not add themselves.
    - ${{ pin_compatible('eccodes') }}
    - ${{ pin_compatible('libopenblas') }}
    - certifi
    - netcdf4
    - numpy
    - pandas
    - python
    - xarray
  # Only Boost's headers are used.
  ignore_run_exports:
    from_package: [libboost-devel]

tests:
  - python:
      imports: [eofcast]
  - script:
      - eofcast demo --set model.kind=lim

about:
  summary: Verified forecasts of ocean and climate variables
  license: MIT
  license_file: [LICENSE, src/report/page/notices.txt]
