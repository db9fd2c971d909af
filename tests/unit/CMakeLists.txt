file(GLOB SUPPORT CONFIGURE_DEPENDS support/*.c)
add_library(unit_support STATIC ${SUPPORT})
target_link_libraries(unit_support PUBLIC runtime ${CMOCKA} m)

# add_unit_test(SUBJECT [LIBRARY...]) builds SUBJECT.c into the test unit.SUBJECT.
function(add_unit_test subject)
  add_executable(unit-${subject} ${subject}.c)
  target_link_libraries(unit-${subject} unit_support ${ARGN})
  add_test(NAME unit.${subject} COMMAND unit-${subject})
  set_tests_properties(unit.${subject} PROPERTIES LABELS "unit;asan" TIMEOUT 120)
endfunction()

foreach(subject box inequalities proof footprint ledger plan forecast contest standing thrift cores
                settings cache arena files)
  add_unit_test(${subject})
endforeach()

add_unit_test(options)
target_sources(unit-options PRIVATE ${PROJECT_SOURCE_DIR}/src/compiler/driver/options.c
                                    ${PROJECT_SOURCE_DIR}/src/compiler/driver/response.c)

if(TARGET compiler)
  foreach(subject directive source pipeline)
    add_unit_test(${subject} compiler)
  endforeach()
endif()

add_unit_test(qap)
if(EXPAT_INCLUDE AND LIBCSV_INCLUDE)
  add_unit_test(readers topology)
  target_compile_definitions(unit-readers PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/placement/fixtures")
endif()
