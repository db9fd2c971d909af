if(NOT TARGET yoke-compiler)
  left_out("the applications" "the compiler")
  return()
endif()
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_compile_options(-ffp-contract=off)

sources_in(COMMON common)
add_library(app_common STATIC ${COMMON})
target_link_libraries(app_common PUBLIC run_report report base ${JANSSON} m)

# Plain cc knows no `#pragma yoke`, and clang warns of each `simd` loop that it leaves scalar.
set(LOOP_WARNINGS -Wno-unknown-pragmas)
if(CMAKE_C_COMPILER_ID STREQUAL Clang)
  list(APPEND LOOP_WARNINGS -Wno-pass-failed)
endif()

# add_application(NAME LOOPS FILE... [LIBRARIES FILE-OR-FLAG...]) builds this folder's sources into
# libexec/yoke/yoke-NAME, as the target app-NAME. This tree's `yoke cc` compiles the LOOPS, and
# links. Tests can link the two libraries that cc compiles: NAME_loops, which has the LOOPS as
# written, and NAME_parts, which has all other files.
function(add_application name)
  cmake_parse_arguments(APP "" "" "LOOPS;LIBRARIES" ${ARGN})
  list(APPEND APP_LIBRARIES ${ICONV})
  list(TRANSFORM APP_LOOPS PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  sources_in(parts ${CMAKE_CURRENT_SOURCE_DIR})
  list(REMOVE_ITEM parts ${APP_LOOPS})
  add_library(${name}_parts STATIC ${parts})
  target_link_libraries(${name}_parts PUBLIC app_common ${APP_LIBRARIES})
  target_include_directories(${name}_parts PUBLIC ${PROJECT_SOURCE_DIR}/apps)
  add_library(${name}_loops STATIC EXCLUDE_FROM_ALL ${APP_LOOPS})
  target_compile_options(${name}_loops PRIVATE -fopenmp ${LOOP_WARNINGS})
  target_link_libraries(${name}_loops PUBLIC ${name}_parts -fopenmp)

  set(yoke_cc ${CMAKE_COMMAND} -E env YOKE_CC=${CMAKE_C_COMPILER} ${BIN}/yoke cc -fyoke-exact)
  if(YOKE_SANITIZE)
    list(APPEND yoke_cc -O1 -g1 -fyoke-isa=scalar -fsanitize=${YOKE_SANITIZE} -fno-sanitize-recover=all)
  else()
    list(APPEND yoke_cc -O3)
  endif()
  foreach(source ${APP_LOOPS})
    get_filename_component(stem ${source} NAME_WE)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.lifted.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${yoke_cc} -std=gnu11 -D_GNU_SOURCE -Wall -Wextra ${LOOP_WARNINGS}
              $<$<BOOL:${YOKE_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}/include
              -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/apps
              -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} ${LIBEXEC}/digests
      DEPFILE ${object}.d
      COMMENT "Lifting ${name}/${stem}.c"
      COMMAND_EXPAND_LISTS)
    list(APPEND objects ${object})
  endforeach()

  # As CMake does for what it links itself, record where the libraries outside the system lie.
  set(folders ${APP_LIBRARIES} ${JANSSON})
  list(FILTER folders INCLUDE REGEX "^/")
  list(TRANSFORM folders REPLACE "/[^/]*$" "")
  list(REMOVE_DUPLICATES folders)
  list(REMOVE_ITEM folders ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  list(TRANSFORM folders PREPEND -Wl,-rpath,)

  set(own ${name}_parts app_common run_report report base)
  list(TRANSFORM own REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
  add_custom_command(
    OUTPUT ${LIBEXEC}/yoke-${name}
    COMMAND ${yoke_cc} ${objects} ${archives} ${APP_LIBRARIES} ${JANSSON} ${folders} -lm
            -o ${LIBEXEC}/yoke-${name}
    DEPENDS ${objects} ${own} yoke_runtime
    COMMENT "Linking yoke-${name}")
  add_custom_target(app-${name} ALL DEPENDS ${LIBEXEC}/yoke-${name})
  add_dependencies(app-${name} yoke)
  add_dependencies(product app-${name})
endfunction()

file(GLOB APPLICATIONS CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(application ${APPLICATIONS})
  get_filename_component(folder ${application} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
