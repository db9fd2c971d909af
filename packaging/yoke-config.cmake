# find_package(yoke) gives the executable yoke::cc, and yoke::yoke: the runtime that an executable
# needs if another compiler links it, and <yoke/stream.h>.
get_filename_component(yoke_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET yoke::yoke)
  add_executable(yoke::cc IMPORTED)
  set_target_properties(yoke::cc PROPERTIES IMPORTED_LOCATION "${yoke_prefix}/bin/yokecc")
  add_library(yoke::yoke STATIC IMPORTED)
  set_target_properties(yoke::yoke PROPERTIES
    IMPORTED_LOCATION "${yoke_prefix}/lib/libyoke.a"
    INTERFACE_INCLUDE_DIRECTORIES "${yoke_prefix}/include"
    INTERFACE_LINK_OPTIONS "-fopenmp;LINKER:-u,yoke_start;LINKER:--dynamic-list=${yoke_prefix}/lib/yoke/exports"
    INTERFACE_LINK_LIBRARIES "m;dl")
endif()
unset(yoke_prefix)
