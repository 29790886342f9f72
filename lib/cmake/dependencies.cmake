# What a program that links the library needs. This file is installed, for find_package(dnadice).

find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(htslib REQUIRED QUIET IMPORTED_TARGET GLOBAL htslib)
pkg_check_modules(isal REQUIRED QUIET IMPORTED_TARGET GLOBAL libisal)

find_library(DNADICE_FLINT flint REQUIRED)
find_library(DNADICE_GMP gmp REQUIRED)
# Arb is part of FLINT from version 3.
find_library(DNADICE_ARB NAMES flint-arb arb flint REQUIRED)
if(NOT TARGET dnadice::exact_arithmetic)
  add_library(dnadice::exact_arithmetic INTERFACE IMPORTED GLOBAL)
  target_link_libraries(dnadice::exact_arithmetic INTERFACE ${DNADICE_ARB} ${DNADICE_FLINT} ${DNADICE_GMP})
endif()
