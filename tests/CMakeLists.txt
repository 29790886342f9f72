find_package(Catch2 REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(test_main OBJECT main.cpp)
target_include_directories(test_main PUBLIC .)
target_compile_definitions(test_main PUBLIC DNADICE_TEST_DATA="${PROJECT_SOURCE_DIR}/test_data")
target_link_libraries(test_main PUBLIC Catch2::Catch2)

# One test program for each folder of lib/dnadice/.
file(GLOB modules RELATIVE ${PROJECT_SOURCE_DIR}/lib/dnadice ${PROJECT_SOURCE_DIR}/lib/dnadice/*)
foreach(module IN LISTS modules)
  file(GLOB sources CONFIGURE_DEPENDS ${module}/*.cpp)
  if(sources)
    add_executable(${module}_test ${sources})
    dnadice_unite(${module}_test)
    target_link_libraries(${module}_test PRIVATE dnadice test_main)
    # Tests take longer to optimise than to run.
    target_compile_options(${module}_test PRIVATE -O1)
    add_test(NAME ${module} COMMAND ${module}_test)
  endif()
endforeach()
dnadice_use_seqan3(sequence_test)
dnadice_use_seqan3(align_test)
set_property(SOURCE align/seqan3_aligner.cpp APPEND PROPERTY COMPILE_OPTIONS -O0)

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE test_ cli_ test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT DNADICE=$<TARGET_FILE:dnadice_cli>)
endforeach()

if(DNADICE_PYTHON)
  add_test(NAME python COMMAND Python3::Interpreter -B -m unittest
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(
    python PROPERTIES ENVIRONMENT
    "DNADICE=$<TARGET_FILE:dnadice_cli>;PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/cli")
endif()

# A sanitized program is not what is packaged, and maps more memory than an emulator can.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(package_tests Installed Debian Fetched)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND package_tests WithoutAvx2)
  endif()
endif()
foreach(name IN LISTS package_tests)
  add_test(NAME package_${name}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/package/test_package.py ${name})
  set_tests_properties(
    package_${name} PROPERTIES ENVIRONMENT
    "DNADICE_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()

# Benchmark programs are built on request: tests/bench/NAME.cpp is the target bench_NAME.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(bench_${name} PRIVATE .)
  target_link_libraries(bench_${name} PRIVATE dnadice)
endforeach()
find_path(DNADICE_WFA2_HEADERS bindings/cpp/WFAligner.hpp PATH_SUFFIXES wfa2lib)
if(DNADICE_WFA2_HEADERS)
  target_include_directories(bench_alignment SYSTEM PRIVATE ${DNADICE_WFA2_HEADERS})
endif()
target_link_libraries(bench_alignment PRIVATE parasail wfa2cpp wfa2)
