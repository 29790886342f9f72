# Writes `output`, a source file that defines dnadice::resources() from files under `folder`.
function(dnadice_embed output folder)
  set(entries "")
  foreach(name IN LISTS ARGN)
    file(READ ${folder}/${name} text)
    string(APPEND entries "      {\"${name}\", R\"resource(${text})resource\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "dnadice/support/resources.hpp"

const std::map<std::string_view, std::string_view>& dnadice::resources() {
  static const std::map<std::string_view, std::string_view> files{
@entries@  };
  return files;
}
]])
endfunction()
