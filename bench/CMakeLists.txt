add_executable(stopwatch stopwatch.c)
target_link_libraries(stopwatch base)

# The GPU pack builds this where it runs. Here it only meets the warnings and lint.
if(TARGET yoke-cuda)
  add_library(by_hand OBJECT cuda/host.c)
  target_include_directories(by_hand SYSTEM PRIVATE ${CUDA_INCLUDE})
endif()

# `./dev bench` builds these with mpicc. Here they only meet the warnings and lint.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_library(call_cost OBJECT place/call_cost.c resident/by_hand.c balance/bare_mpi.c)
  target_link_libraries(call_cost MPI::MPI_C)
endif()

# Likewise, with cc and its widest vectors.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB BY_HAND CONFIGURE_DEPENDS hand/*.c)
  add_library(vectors_by_hand OBJECT ${BY_HAND})
  target_compile_options(vectors_by_hand PRIVATE -fopenmp -O0 -Wno-unknown-pragmas)
endif()
