cmake_minimum_required(VERSION 3.20)
project(yoke VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
option(YOKE_WERROR "Treat warnings as errors" OFF)
option(YOKE_TESTS "Build the tests and the benchmarks too" ON)
option(YOKE_RUNTIME_ONLY "Build only libyoke.a, as for another architecture" OFF)
set(YOKE_SANITIZE "" CACHE STRING "What to pass to -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${YOKE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(include src)
if(YOKE_SANITIZE)
  add_compile_options(-fsanitize=${YOKE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${YOKE_SANITIZE})
endif()

# The build tree is laid out as an installation is, so all works from it.
set(BIN ${PROJECT_BINARY_DIR}/bin)
set(LIB ${PROJECT_BINARY_DIR}/lib)
set(LIBEXEC ${PROJECT_BINARY_DIR}/libexec/yoke)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

find_package(Threads REQUIRED)
if(NOT YOKE_RUNTIME_ONLY)
  find_library(JANSSON jansson REQUIRED)
  find_path(JANSSON_INCLUDE jansson.h REQUIRED)
  include_directories(SYSTEM ${JANSSON_INCLUDE})

  # Where GNU libiconv is installed, as from conda-forge, its header hides glibc's.
  find_library(ICONV iconv)
  if(NOT ICONV)
    set(ICONV "")
  endif()
endif()
add_subdirectory(src)
if(NOT YOKE_RUNTIME_ONLY)
  enable_testing()
  add_custom_target(for_benchmarks)
  add_custom_target(for_gpu_pack)
  add_subdirectory(apps)
  add_subdirectory(packaging)
endif()
if(YOKE_TESTS AND NOT YOKE_RUNTIME_ONLY)
  add_subdirectory(tests)
  add_subdirectory(bench)

  # These are built by cc and by yoke as they are run. Here they only meet the warnings and lint.
  file(GLOB PROGRAMS CONFIGURE_DEPENDS examples/*.c bench/programs/*.c bench/overhead/*.c bench/balance/empty.c bench/balance/loads.c bench/balance/tenth.c
                                       bench/resident/cube.c
                                       bench/resident/step.c tests/programs/*.c
                                       tests/resident/*.c tests/system/*.c tests/random/support.c)
  set_source_files_properties(tests/system/freight.c PROPERTIES COMPILE_DEFINITIONS "STEP=step;FACTOR=3")
  add_library(programs OBJECT ${PROGRAMS})
  target_compile_options(programs PRIVATE -fopenmp -O0 -Wno-unknown-pragmas)
endif()
