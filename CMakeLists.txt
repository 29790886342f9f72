cmake_minimum_required(VERSION 3.25)
project(
  dnadice
  VERSION 0.2.0
  DESCRIPTION "Hidden Markov models, parametric alignment and exact likelihoods for DNA"
  LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

option(DNADICE_WERROR "Treat compiler warnings as errors" OFF)
option(DNADICE_PYTHON "Build the Python module" OFF)

# A fused multiply-add is asked for by name, so that results do not depend on the optimiser.
# Vectors cross no library boundary, so GCC's notes on their calling convention do not apply.
add_compile_options(-Wall -Wextra -Wno-psabi -ffp-contract=off $<$<BOOL:${DNADICE_WERROR}>:-Werror>)
# With these passes GCC 14 miscompiles the sparse kernels, and leaves their recurrence a call.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-fno-ipa-modref -fno-ipa-sra)
endif()

include(GNUInstallDirs)
add_subdirectory(lib)
# A project that includes this one gets the library alone.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(DNADICE_PYTHON)
  add_subdirectory(apps/python)
endif()
# pip builds the module alone.
if(SKBUILD)
  return()
endif()

add_subdirectory(apps)
include(apps/packages.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
