if(NOT CUDA_INCLUDE OR NOT EXISTS ${CUDA_INCLUDE}/cuda.h)
  left_out("the software GPU" "the CUDA toolkit's cuda.h")
  add_test(NAME softgpu COMMAND sh -c "exit 77")
  set_tests_properties(softgpu PROPERTIES LABELS softgpu SKIP_RETURN_CODE 77)
  return()
endif()
include_directories(BEFORE ${CMAKE_CURRENT_SOURCE_DIR})
include_directories(SYSTEM ${CUDA_INCLUDE})

sources_in(TRANSLATOR ptx translate)
add_library(softgpu_translator STATIC ${TRANSLATOR})
target_link_libraries(softgpu_translator PUBLIC base)
set_source_files_properties(translate/translate.c PROPERTIES
  COMPILE_DEFINITIONS SOFTGPU_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}"
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/translate/prelude.h)

# It stays loaded after dlclose, so that its exit handler runs at exit.
sources_in(SOFTGPU driver machine)
add_library(softgpu SHARED ${SOFTGPU})
target_link_libraries(softgpu PRIVATE softgpu_translator Threads::Threads m)
target_link_options(softgpu PRIVATE LINKER:-z,nodelete)
set_source_files_properties(machine/rounding.c PROPERTIES COMPILE_OPTIONS -frounding-math)
set_target_properties(softgpu PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/softgpu)

if(EXISTS ${CUDA_INCLUDE}/cublas_v2.h)
  add_library(softgpu_blas SHARED blas/blas.c)
  target_link_libraries(softgpu_blas PRIVATE softgpu m)
  set_target_properties(softgpu_blas PROPERTIES OUTPUT_NAME cublas SUFFIX .so.13
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/softgpu)
endif()

add_subdirectory(test)
