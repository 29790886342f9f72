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
    target_link_libraries(${module}_test PRIVATE dnadice test_main)
    # Tests take longer to optimise than to run.
    target_compile_options(${module}_test PRIVATE -O1)
    add_test(NAME ${module} COMMAND ${module}_test)
  endif()
endforeach()
target_include_directories(sequence_test SYSTEM PRIVATE ${DNADICE_SEQAN3_HEADERS} ${DNADICE_SDSL_HEADERS})

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE test_ cli_ test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${test} PROPERTIES ENVIRONMENT DNADICE=$<TARGET_FILE:dnadice_cli>)
endforeach()

# Benchmark programs are built on request: tests/bench/NAME.cpp is the target bench_NAME.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(bench_${name} PRIVATE .)
  target_link_libraries(bench_${name} PRIVATE dnadice)
endforeach()
