add_library(mock_nvml SHARED nvml.c)
set_target_properties(mock_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock)

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_executable(calls calls.c)
  target_link_libraries(calls MPI::MPI_C)
  if(TARGET softgpu)
    add_executable(opens opens.c)
    target_include_directories(opens SYSTEM PRIVATE ${CUDA_INCLUDE})
    target_link_libraries(opens MPI::MPI_C softgpu)
  endif()
endif()
