add_executable(stopwatch stopwatch.c)
target_link_libraries(stopwatch base)
