# SeqAn3's CMake package would pass its flags, and zlib and bzip2, on to every user of the library.
find_path(DNADICE_SEQAN3_HEADERS seqan3/version.hpp REQUIRED)
# Where it keeps SDSL differs by release, and the latest need none.
find_path(DNADICE_SDSL_HEADERS sdsl/version.hpp
          HINTS ${DNADICE_SEQAN3_HEADERS}/seqan3/submodules/sdsl-lite/include ${DNADICE_SEQAN3_HEADERS}/seqan3/vendor)

# Gives a target SeqAn3's headers, and the sources that include them C++23 if they need it.
function(dnadice_use_seqan3 target)
  target_include_directories(${target} SYSTEM PRIVATE ${DNADICE_SEQAN3_HEADERS})
  if(DNADICE_SDSL_HEADERS)
    target_include_directories(${target} SYSTEM PRIVATE ${DNADICE_SDSL_HEADERS})
  endif()
  file(STRINGS ${DNADICE_SEQAN3_HEADERS}/seqan3/version.hpp minor REGEX "define SEQAN3_VERSION_MINOR [0-3]$")
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} uses REGEX "^#include <seqan3/")
    if(uses AND NOT minor)
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -std=c++23)
      set_property(SOURCE ${source} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()
