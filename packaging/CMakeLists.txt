# The build tree is laid out as an installation is, and nothing in it names its own place, so it is
# installed as it stands.
install(DIRECTORY ${BIN} ${LIB} ${PROJECT_BINARY_DIR}/libexec DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION .)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/yoke
        PATTERN demo.sh EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/yoke)
install(FILES ${PROJECT_SOURCE_DIR}/src/remote/yoke-serve.service DESTINATION share/yoke)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME yoke)

include(CMakePackageConfigHelpers)
configure_file(yoke.pc.in yoke.pc @ONLY)
write_basic_package_version_file(yoke-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/yoke.pc DESTINATION lib/pkgconfig)
install(FILES yoke-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/yoke-config-version.cmake
        DESTINATION lib/cmake/yoke)

find_program(SCDOC scdoc)
if(SCDOC)
  foreach(page yoke.1 yokecc.1)
    add_custom_command(OUTPUT ${page} DEPENDS ${page}.scd
                       COMMAND ${SCDOC} < ${CMAKE_CURRENT_SOURCE_DIR}/${page}.scd > ${page})
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${page} DESTINATION share/man/man1)
  endforeach()
  add_custom_target(manual ALL DEPENDS yoke.1 yokecc.1)
  add_dependencies(product manual)
else()
  left_out("the manual pages" "scdoc")
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "yoke's maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "runs OpenMP C on every vector unit, GPU and MPI rank at once")
set(CPACK_PACKAGE_DESCRIPTION "Each loop is split by its predicted load, and gives the same result as under cc.")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev, libclang1-19")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
