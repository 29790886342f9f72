find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS dnadice/*.cpp)
add_executable(dnadice_cli ${sources})
dnadice_unite(dnadice_cli)
set_target_properties(dnadice_cli PROPERTIES OUTPUT_NAME dnadice RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(dnadice_cli PRIVATE dnadice)
target_compile_definitions(dnadice_cli PRIVATE DNADICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(dnadice_cli PRIVATE dnadice Boost::program_options)

add_custom_command(
  OUTPUT dnadice.1 dnadice.bash
  COMMAND dnadice_cli --man-page > dnadice.1
  COMMAND dnadice_cli --bash-completion > dnadice.bash
  DEPENDS dnadice_cli)
add_custom_target(manual ALL DEPENDS dnadice.1 dnadice.bash)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS dnadice_cli)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dnadice.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/dnadice.bash RENAME dnadice
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY workflow DESTINATION ${CMAKE_INSTALL_DATADIR}/dnadice PATTERN __pycache__ EXCLUDE)
