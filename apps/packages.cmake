# `cpack` makes two Debian packages: the program, and the library with its headers.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The dnadice authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME dnadice)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "bash-completion, snakemake")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, its manual and its Snakemake workflow.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libdnadice-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
       libboost-dev "libflint-arb-dev | libflint-dev (>= 3)" libflint-dev libfmt-dev libgmp-dev
       libhts-dev libhwy-dev libisal-dev libtbb-dev libtomlplusplus-dev pkg-config)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static C++ library, its headers and its CMake package.")

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT program)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libdnadice-dev RENAME copyright
        COMPONENT library)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT program)

include(CPack)
