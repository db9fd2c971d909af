# The GPU server, and the libraries that stand in for NVIDIA's in its clients.
find_package(OpenSSL 3 QUIET)
find_library(LIBEVENT_CORE event_core)
find_library(LIBEVENT_HTTP event_extra)
find_library(INIH inih)
find_path(UTHASH_INCLUDE uthash.h)
if(TARGET yoke-cuda AND EXISTS ${CUDA_INCLUDE}/cublas_v2.h)
  file(STRINGS ${CUDA_INCLUDE}/cuda.h IS_CUDA_13 REGEX "^#define CUDA_VERSION 13")
endif()
if(NOT (IS_CUDA_13 AND OPENSSL_FOUND AND LIBEVENT_CORE AND LIBEVENT_HTTP AND INIH AND UTHASH_INCLUDE))
  left_out("the GPU server" "the headers of CUDA 13 and cuBLAS, OpenSSL 3, libevent, inih and uthash")
  return()
endif()
include_directories(SYSTEM ${CUDA_INCLUDE} ${UTHASH_INCLUDE})

if(YOKE_SANITIZE)
  add_compile_options(-O0) # its tests are short, so compiling is most of their cost
endif()
# A hundred routines that only pass their arguments on are slow to optimise, and gain nothing by it.
set_source_files_properties(worker/blas.c client/blas/routines.c PROPERTIES COMPILE_OPTIONS "-O0;-g1")

sources_in(WIRE wire)
add_library(remote_wire STATIC ${WIRE})
target_link_libraries(remote_wire PUBLIC base OpenSSL::SSL ${INIH} Threads::Threads)

sources_in(SERVER share broker worker)
add_library(remote_server STATIC ${SERVER})
target_compile_definitions(remote_server PRIVATE CUDA_ROOT="${CUDA_ROOT}")
target_link_libraries(remote_server PUBLIC remote_wire ${LIBEVENT_HTTP} ${LIBEVENT_CORE} ${JANSSON})

sources_in(COMMANDS commands)
add_executable(yoke-server ${COMMANDS})
target_link_libraries(yoke-server remote_server)
set_target_properties(yoke-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${LIBEXEC})

add_library(remote_refusal OBJECT client/refusal.c)

# add_client(FOLDER FILE HEADER ERRORS) builds client/FOLDER as FILE, outside the loader's path.
function(add_client folder file header errors)
  sources_in(SOURCES client/${folder})
  string(REGEX REPLACE "\\.[0-9]+$" "" bare ${file})
  find_file(NVIDIA_${folder} ${bare} PATHS ${CUDA_ROOT}/lib64/stubs ${CUDA_ROOT}/lib64 ${CUDA_ROOT}/lib
            NO_DEFAULT_PATH)
  add_custom_command(
    OUTPUT generated_${folder}.c
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/client/generate.sh ${CMAKE_NM} ${NVIDIA_${folder}}
            ${CUDA_INCLUDE}/${header} ${errors} generated_${folder}.c
    DEPENDS client/generate.sh ${CUDA_INCLUDE}/${header}
    VERBATIM)
  add_library(remote_${folder}_refused OBJECT generated_${folder}.c)
  target_compile_options(remote_${folder}_refused PRIVATE -O0 -g0 -fno-sanitize=all)
  set_target_properties(remote_${folder}_refused PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  add_library(remote_${folder} SHARED ${SOURCES})
  target_link_libraries(remote_${folder} PRIVATE remote_${folder}_refused remote_refusal base ${ARGN})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/client/${folder}/queued.c)
    add_library(remote_${folder}_per_thread OBJECT client/${folder}/queued.c)
    target_compile_definitions(remote_${folder}_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
    target_link_libraries(remote_${folder} PRIVATE remote_${folder}_per_thread)
  endif()
  # Its threads and exit handlers outlive dlclose. NVIDIA's driver alone has no symbol versions.
  target_link_options(remote_${folder} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
  if(NOT folder STREQUAL driver)
    file(CONFIGURE OUTPUT ${folder}.map CONTENT "${file} { global: cu*; __cuda*; local: *; };\n")
    target_link_options(remote_${folder} PRIVATE
                        LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${folder}.map)
  endif()
  set_target_properties(remote_${folder} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${LIB}/yoke/remote BUILD_RPATH_USE_ORIGIN ON)
endfunction()

add_client(driver libcuda.so.1 cuda.h "CUDA_SUCCESS|CUDA_ERROR_" remote_wire)
add_client(runtime libcudart.so.13 driver_types.h "cudaSuccess|cudaError" remote_driver)
add_client(blas libcublas.so.13 cublas_api.h CUBLAS_STATUS_ remote_runtime remote_driver)

add_custom_target(remote DEPENDS yoke yoke-server remote_driver remote_runtime remote_blas)
add_dependencies(product remote)
