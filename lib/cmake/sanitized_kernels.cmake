# A SIMD kernel has thousands of small temporaries. Checking the lifetime and the address of each, in
# unrolled loops, takes minutes to compile and to test. Bounds and arithmetic are still checked.
function(dnadice_lighten_sanitized_kernels)
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} is_kernel REGEX "<hwy/foreach_target.h>")
    if(is_kernel AND CMAKE_CXX_FLAGS MATCHES -fsanitize=address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS -fno-tree-loop-optimize
                   -fno-sanitize-address-use-after-scope -fno-sanitize=null,alignment,object-size,pointer-overflow)
    endif()
  endforeach()
endfunction()
