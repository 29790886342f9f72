find_package(Boost 1.74 REQUIRED CONFIG)
find_package(Eigen3 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(htslib REQUIRED QUIET IMPORTED_TARGET GLOBAL htslib)
pkg_check_modules(isal REQUIRED QUIET IMPORTED_TARGET GLOBAL libisal)

# SeqAn3's CMake package would pass its flags, and zlib and bzip2, on to every user of the library.
find_path(DNADICE_SEQAN3_HEADERS seqan3/version.hpp REQUIRED)
find_path(DNADICE_SDSL_HEADERS sdsl/version.hpp REQUIRED
          HINTS ${DNADICE_SEQAN3_HEADERS}/seqan3/submodules/sdsl-lite/include)

find_library(DNADICE_FLINT flint REQUIRED)
find_library(DNADICE_GMP gmp REQUIRED)
# Arb is part of FLINT from version 3.
find_library(DNADICE_ARB NAMES flint-arb arb flint REQUIRED)

set(DNADICE_DEPENDENCIES
    Boost::headers Eigen3::Eigen fmt::fmt hwy::hwy nlohmann_json::nlohmann_json TBB::tbb
    tomlplusplus::tomlplusplus PkgConfig::htslib PkgConfig::isal
    ${DNADICE_ARB} ${DNADICE_FLINT} ${DNADICE_GMP})
