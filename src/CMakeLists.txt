function(sources_in variable)
  list(TRANSFORM ARGN APPEND /*.c)
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

function(left_out part need)
  message(NOTICE "yoke: left out ${part}, which needs ${need}")
endfunction()

# What a built program links. It needs libc alone, and loads anything else on demand.
sources_in(RUNTIME runtime memory schedule stream backends/cpu)
list(TRANSFORM RUNTIME REPLACE "^${CMAKE_CURRENT_SOURCE_DIR}/" "")
add_library(runtime_objects OBJECT ${RUNTIME} base/cache.c base/clock.c base/cores.c base/files.c
            base/library.c base/selection.c base/settings.c base/status.c)
get_filename_component(JANSSON_FOLDER "${JANSSON}" DIRECTORY)
set_source_files_properties(runtime/json.c PROPERTIES COMPILE_DEFINITIONS JANSSON_FOLDER="${JANSSON_FOLDER}")
add_subdirectory(topology)

add_library(resident OBJECT runtime/link/resident.c)

# One object with its inner names made local, so that none can meet one of a program's own.
set(JOINED ${CMAKE_CURRENT_BINARY_DIR}/runtime.o)
add_custom_command(
  OUTPUT ${JOINED}
  COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:runtime_objects>
          $<TARGET_OBJECTS:resident> -o ${JOINED}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${JOINED}
  DEPENDS runtime_objects $<TARGET_OBJECTS:runtime_objects> resident $<TARGET_OBJECTS:resident>
  COMMAND_EXPAND_LISTS)
add_library(yoke_runtime STATIC ${JOINED} runtime/link/start.c runtime/link/folder.c)
target_compile_definitions(yoke_runtime PRIVATE PLUGIN_FOLDER="${LIB}/yoke")
set_target_properties(yoke_runtime PROPERTIES OUTPUT_NAME yoke ARCHIVE_OUTPUT_DIRECTORY ${LIB})
if(YOKE_RUNTIME_ONLY)
  return()
endif()

# The names that an executable shows to the libraries that it loads. They are spelt out, since
# gold warns of each hidden name that a pattern matches.
add_custom_command(TARGET yoke_runtime POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${LIB}/yoke
  COMMAND ${CMAKE_NM} -gP --defined-only ${JOINED}
          | awk "BEGIN { print \"{\" } /^yoke_/ { print $1 \"$<SEMICOLON>\" } END { print \"}$<SEMICOLON>\" }"
          > ${LIB}/yoke/exports
  VERBATIM)

# What users need, as against the tests.
add_custom_target(product DEPENDS yoke yoke_runtime)

find_path(XXHASH_INCLUDE xxhash.h REQUIRED)
sources_in(BASE base)
add_library(base STATIC ${BASE})
target_include_directories(base SYSTEM PUBLIC ${XXHASH_INCLUDE})
target_link_libraries(base PUBLIC ${CMAKE_DL_LIBS})

# The same code with its names showing, for the commands and the tests.
add_library(runtime STATIC $<TARGET_OBJECTS:runtime_objects>)
target_link_libraries(runtime PUBLIC base Threads::Threads)

sources_in(CLI cli)
configure_file(cli/visit.sh ${LIBEXEC}/visit.sh COPYONLY)
add_executable(yoke ${CLI})
target_compile_definitions(yoke PRIVATE YOKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(yoke runtime ${JANSSON})
sources_in(REPORT report)
add_library(report STATIC ${REPORT})
sources_in(RUN_REPORT report/run)
add_library(run_report STATIC ${RUN_REPORT})
target_link_libraries(run_report PUBLIC report base ${JANSSON})
set(ASSETS ${CMAKE_CURRENT_SOURCE_DIR}/report/run)
set_source_files_properties(report/run/document.c PROPERTIES COMPILE_DEFINITIONS ASSETS="${ASSETS}"
                            OBJECT_DEPENDS "${ASSETS}/page.css;${ASSETS}/page.js")
target_link_libraries(yoke topology run_report)
set_target_properties(yoke PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BIN})
add_custom_command(TARGET yoke POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink yoke ${BIN}/yokecc)

find_path(CLANG_INCLUDE clang-c/Index.h HINTS /usr/lib/llvm-19/include /usr/lib64/llvm19/include)
find_library(CLANG NAMES clang-19 clang HINTS /usr/lib/llvm-19/lib /usr/lib64/llvm19/lib)
if(CLANG_INCLUDE AND CLANG)
  sources_in(COMPILER compiler/ir compiler/front compiler/front/stream compiler/front/watch
             compiler/analysis compiler/emit)
  add_library(compiler STATIC ${COMPILER})
  target_include_directories(compiler SYSTEM PRIVATE ${CLANG_INCLUDE})
  target_link_libraries(compiler PUBLIC base m)
  file(REAL_PATH ${CLANG} LIBCLANG_FILE)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${CLANG} OUTPUT_VARIABLE LIBCLANG_HEADERS)
  string(REGEX MATCH "SONAME +([^\n]+)" LIBCLANG_SONAME "${LIBCLANG_HEADERS}")
  set_source_files_properties(compiler/front/libclang.c PROPERTIES COMPILE_DEFINITIONS
                              "LIBCLANG_FILE=\"${LIBCLANG_FILE}\";LIBCLANG_NAME=\"${CMAKE_MATCH_1}\"")
  sources_in(DRIVER compiler/driver)
  add_executable(yoke-compiler ${DRIVER})
  target_link_libraries(yoke-compiler compiler ${JANSSON})
  add_dependencies(product yoke-compiler)
  set_target_properties(yoke-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LIBEXEC})
  target_compile_definitions(yoke-compiler PRIVATE YOKE_VERSION="${PROJECT_VERSION}"
                                                   OWN_SANITIZERS="${YOKE_SANITIZE}")

  # ccache looks only at yokecc, so that must change whenever the compiler or its headers do.
  file(GLOB HEADERS CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/yoke/*.h)
  string(REPLACE "${PROJECT_SOURCE_DIR}/" "" HEADER_NAMES "${HEADERS}")
  add_custom_command(
    OUTPUT ${LIBEXEC}/digests
    COMMAND ${CMAKE_COMMAND} -E sha256sum libexec/yoke/yoke-compiler ${HEADER_NAMES} > ${LIBEXEC}/digests
    DEPENDS yoke-compiler ${HEADERS}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  target_sources(yoke PRIVATE ${LIBEXEC}/digests)
  set_target_properties(yoke PROPERTIES LINK_DEPENDS ${LIBEXEC}/digests)
  add_custom_command(TARGET yoke POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} --add-section .yoke.digests=${LIBEXEC}/digests $<TARGET_FILE:yoke>)
else()
  left_out("the compiler" "libclang 19")
endif()

function(add_plugin name)
  string(REPLACE mpich mpi folder ${name})
  sources_in(PLUGIN backends/${folder})
  add_library(yoke-${name} MODULE ${PLUGIN})
  target_link_libraries(yoke-${name} base ${ARGN})
  add_dependencies(product yoke-${name})
  set_target_properties(yoke-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${LIB}/yoke)
endfunction()

find_path(CUDA_INCLUDE nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_INCLUDE AND EXISTS ${CUDA_INCLUDE}/cuda.h)
  add_plugin(cuda)
  get_filename_component(CUDA_ROOT ${CUDA_INCLUDE} DIRECTORY)
  target_include_directories(yoke-cuda SYSTEM PRIVATE ${CUDA_INCLUDE})
  target_compile_definitions(yoke-cuda PRIVATE CUDA_ROOT="${CUDA_ROOT}")
else()
  left_out("the CUDA plug-in" "the CUDA toolkit's cuda.h and nvrtc.h")
endif()

add_subdirectory(remote)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_plugin(opencl OpenCL::OpenCL)
else()
  left_out("the OpenCL plug-in" "the OpenCL loader and its headers")
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_plugin(mpi MPI::MPI_C)
else()
  left_out("the MPI plug-in" "Open MPI or MPICH")
endif()

# `yoke mpi` builds the plug-in and the recorder again, for another MPI, from these.
file(GLOB FOR_MPI CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     backends/mpi/* topology/recorder/* topology/parts.h base/*.h base/status.c)
add_custom_command(OUTPUT ${LIBEXEC}/mpi/base/status.c
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${LIBEXEC}/mpi
  COMMAND ${CMAKE_COMMAND} -E make_directory ${LIBEXEC}/mpi
  COMMAND cp --parents ${FOR_MPI} ${LIBEXEC}/mpi
  DEPENDS ${FOR_MPI} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(mpi_sources ALL DEPENDS ${LIBEXEC}/mpi/base/status.c)
add_dependencies(product mpi_sources)
configure_file(cli/mpi.sh ${LIBEXEC}/mpi.sh COPYONLY)

if(MPICH_INCLUDE AND MPICH_LIBRARY)
  add_plugin(mpich ${MPICH_LIBRARY})
  target_include_directories(yoke-mpich SYSTEM BEFORE PRIVATE ${MPICH_INCLUDE}/mpich)
  # gcc takes MPICH's MPI_STATUSES_IGNORE for an array with no room.
  target_compile_options(yoke-mpich PRIVATE -Wno-unknown-warning-option -Wno-stringop-overflow)
endif()
