add_shell_test(stream.api "stream;asan;tsan" stream/api.sh threads_)
add_shell_test(stream.api.ranks "stream;ranks;asan;tsan" stream/api.sh ranks_)
add_shell_test(stream.api.losses "stream;ranks" stream/api.sh losses_)

# The tests build these with cc and with yoke. Here they only meet the warnings and lint.
add_library(stream_programs OBJECT api.c)
target_compile_options(stream_programs PRIVATE -fopenmp -O0 -Wno-unknown-pragmas)
