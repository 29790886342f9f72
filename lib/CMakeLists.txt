include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS dnadice/*.cpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS dnadice/*.hpp)
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dnadice
     dnadice/*.toml dnadice/*.html dnadice/*.css dnadice/*.js)
dnadice_embed(${CMAKE_CURRENT_BINARY_DIR}/resources.cpp ${CMAKE_CURRENT_SOURCE_DIR}/dnadice ${resources})

add_library(dnadice STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
add_library(dnadice::dnadice ALIAS dnadice)
dnadice_unite(dnadice)
target_sources(dnadice PUBLIC FILE_SET HEADERS FILES ${headers})
target_compile_features(dnadice PUBLIC cxx_std_20)
target_include_directories(dnadice SYSTEM PRIVATE ${DNADICE_SEQAN3_HEADERS} ${DNADICE_SDSL_HEADERS})
target_link_libraries(dnadice PUBLIC ${DNADICE_DEPENDENCIES})

install(TARGETS dnadice EXPORT dnadice FILE_SET HEADERS)
