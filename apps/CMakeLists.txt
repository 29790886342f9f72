find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS dnadice/*.cpp)
add_executable(dnadice_cli ${sources})
dnadice_unite(dnadice_cli)
set_target_properties(dnadice_cli PROPERTIES OUTPUT_NAME dnadice RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(dnadice_cli PRIVATE dnadice)
target_compile_definitions(dnadice_cli PRIVATE DNADICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(dnadice_cli PRIVATE dnadice Boost::program_options)

install(TARGETS dnadice_cli)
