find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
Python3_add_library(dnadice_python MODULE WITH_SOABI ${sources})
dnadice_unite(dnadice_python)
target_link_libraries(dnadice_python PRIVATE dnadice pybind11::headers)
target_compile_definitions(dnadice_python PRIVATE DNADICE_VERSION="${PROJECT_VERSION}")
# Bindings take long to optimise, and only pass calls on.
target_compile_options(dnadice_python PRIVATE -O1)
# Another module's copy of a library must not take the place of ours.
target_link_options(dnadice_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)

# With build/python in PYTHONPATH, the package can be used without installing it.
set(package ${PROJECT_BINARY_DIR}/python/dnadice)
set_target_properties(
  dnadice_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                            CXX_VISIBILITY_PRESET hidden INSTALL_RPATH_USE_LINK_PATH ON)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS dnadice/*.py dnadice/*.pyi dnadice/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS dnadice_python DESTINATION dnadice COMPONENT python EXCLUDE_FROM_ALL)
