include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/public_headers.cmake)
include(cmake/sanitized_kernels.cmake)
include(cmake/unity.cmake)

# These serve the build alone.
find_package(Eigen3 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
include(cmake/seqan3.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS dnadice/*.cpp)
# Those that docs/library.md names.
dnadice_public_headers(
  headers
  align/aligner.hpp align/batch.hpp align/parametric.hpp align/score_settings.hpp
  counts/model.hpp
  genes/genes.hpp
  hmm/describe.hpp hmm/forward.hpp hmm/islands.hpp hmm/model_io.hpp hmm/posterior.hpp hmm/shards.hpp
  hmm/simulate.hpp hmm/train.hpp hmm/viterbi.hpp
  kernel/chain.hpp kernel/grid.hpp kernel/likelihoods.hpp
  model/kinds.hpp model/training.hpp
  output/output_file.hpp
  semiring/counting.hpp semiring/log_probability.hpp semiring/probability.hpp
  sequence/reader.hpp
  support/error.hpp support/progress.hpp)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dnadice
     dnadice/*.toml dnadice/*.html dnadice/*.css dnadice/*.js)
dnadice_embed(${CMAKE_CURRENT_BINARY_DIR}/resources.cpp ${CMAKE_CURRENT_SOURCE_DIR}/dnadice ${resources})

add_library(dnadice STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
add_library(dnadice::dnadice ALIAS dnadice)
dnadice_unite(dnadice)
# So that it links into shared objects, such as the Python module. Its calls still bind directly.
set_target_properties(dnadice PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(dnadice PRIVATE -fno-semantic-interposition)
dnadice_lighten_sanitized_kernels(${sources})
target_sources(dnadice PUBLIC FILE_SET HEADERS FILES ${headers})
target_compile_features(dnadice PUBLIC cxx_std_20)
# A project that names no build type would otherwise get kernels that are not optimised at all.
target_compile_options(dnadice PRIVATE $<$<CONFIG:>:-O3>)
dnadice_use_seqan3(dnadice)
target_link_libraries(
  dnadice PUBLIC Boost::headers $<BUILD_INTERFACE:Eigen3::Eigen> fmt::fmt hwy::hwy
                 $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> TBB::tbb tomlplusplus::tomlplusplus
                 PkgConfig::htslib PkgConfig::isal dnadice::exact_arithmetic)

if(PROJECT_IS_TOP_LEVEL)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(dnadice-config-version.cmake COMPATIBILITY SameMinorVersion)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/dnadice)
  install(TARGETS dnadice EXPORT dnadice-targets FILE_SET HEADERS)
  install(EXPORT dnadice-targets NAMESPACE dnadice:: DESTINATION ${package})
  install(FILES cmake/dependencies.cmake cmake/dnadice-config.cmake
                ${CMAKE_CURRENT_BINARY_DIR}/dnadice-config-version.cmake DESTINATION ${package})
endif()
