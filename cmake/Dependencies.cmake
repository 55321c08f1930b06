# Every dependency, with the oldest version that serves. A test holds the table of docs/install.md to these.

function(eofcast_oldest name oldest found)
  if(found VERSION_LESS oldest)
    message(FATAL_ERROR "eofcast needs ${name} ${oldest} or later, and found ${found}. docs/install.md tells how conda "
                        "supplies newer ones.")
  endif()
endfunction()

# Not through find_package's own check, by which some packages refuse a later major version.
macro(eofcast_package name oldest)
  find_package(${name} REQUIRED ${ARGN})
  eofcast_oldest(${name} ${oldest} "${${name}_VERSION}")
endmacro()

# Makes the target PkgConfig::<name>.
macro(eofcast_module name oldest)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${name})
  eofcast_oldest(${name} ${oldest} "${${name}_VERSION}")
endmacro()

# Sets EOFCAST_<NAME>_LIBRARY and EOFCAST_<NAME>_INCLUDE.
function(eofcast_library name header)
  string(TOUPPER EOFCAST_${name} prefix)
  find_library(${prefix}_LIBRARY ${name} REQUIRED)
  find_path(${prefix}_INCLUDE ${header} PATH_SUFFIXES ${name} lib${name} REQUIRED)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  eofcast_oldest(GCC 11 ${CMAKE_CXX_COMPILER_VERSION})
endif()
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

eofcast_package(Boost 1.74 CONFIG)
eofcast_package(fmt 9.1)
eofcast_package(TBB 2021.5)
eofcast_module(libhwy 1.0.3)
eofcast_module(openblas 0.3.13)
eofcast_library(lapacke lapacke.h)
if(EOFCAST_KERNELS_ONLY)
  return()
endif()

eofcast_package(CLI11 2.1)
eofcast_package(nlohmann_json 3.9)
eofcast_package(tomlplusplus 3.3)
eofcast_module(blosc 1.21)
eofcast_module(eccodes 2.20)
eofcast_module(freexl 1.0.6)
eofcast_module(hdf5 1.10.6)
eofcast_module(icu-i18n 67)
eofcast_module(icu-uc 67)
eofcast_module(libarchive 3.4)
eofcast_module(libcrypto 1.1.1)
eofcast_module(libcurl 7.74)
eofcast_module(libisal 2.30)
eofcast_module(liblz4 1.9)
eofcast_module(libtiff-4 4.2)
eofcast_module(libzstd 1.4)
eofcast_module(netcdf 4.7.4)
eofcast_module(proj 7.2)
eofcast_module(pugixml 1.11)
eofcast_module(shapelib 1.5)
eofcast_module(zlib 1.2.11)
find_package(Iconv REQUIRED)
# Debian's pkg-config file for ecCodes names folders that do not exist, so it gives only the version. The other two
# lack one, in Debian or in conda-forge.
eofcast_library(eccodes eccodes.h)
eofcast_library(geotiff geotiffio.h)
eofcast_library(udunits2 udunits2.h)

# Compiled into the report.
find_path(EOFCAST_D3_MODULES d3-scale/dist/d3-scale.min.js PATH_SUFFIXES share/nodejs lib/node_modules/d3/node_modules
          REQUIRED DOC "The folder of D3 5's modules")
find_path(EOFCAST_GSHHG_FOLDER binned_GSHHS_l.nc PATH_SUFFIXES share/gmt-gshhg share/gshhg-gmt REQUIRED
          DOC "The folder of GSHHG's coastlines and borders")
