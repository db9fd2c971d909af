add_executable(stopwatch stopwatch.c)
target_link_libraries(stopwatch base)

# The GPU pack builds this where it runs. Here it only meets the warnings and lint.
if(TARGET yoke-cuda)
  add_library(by_hand OBJECT cuda/host.c)
  target_include_directories(by_hand SYSTEM PRIVATE ${CUDA_INCLUDE})
endif()
