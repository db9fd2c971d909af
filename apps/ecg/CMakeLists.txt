find_library(LAPACKE lapacke)
find_library(EDFLIB edf)
find_library(INIH inih)
if(NOT LAPACKE OR NOT EDFLIB OR NOT INIH)
  left_out("yoke ecg" "LAPACKE, EDFlib and inih")
  return()
endif()
add_application(ecg LOOPS loops.c LIBRARIES ${LAPACKE} ${EDFLIB} ${INIH})

# The other files' loops call libm or keep an order, so yoke would leave them on the host anyway.
target_compile_options(ecg_parts PRIVATE -fopenmp -fno-trapping-math -fno-math-errno)
target_link_libraries(ecg_parts INTERFACE -fopenmp)
