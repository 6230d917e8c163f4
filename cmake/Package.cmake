# What `cmake --install` and CPack deliver: the program, and the package that find_package(lockstep) finds.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lockstep)
set(layers partitions runtime models experiments)
list(TRANSFORM layers PREPEND lockstep_ OUTPUT_VARIABLE libraries)

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(lockstep PROPERTIES INSTALL_RPATH $ORIGIN/${to_libraries})
set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN)
# A site's MPI or METIS may lie outside the loader's path.
set_target_properties(lockstep ${libraries} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS lockstep)
install(TARGETS ${libraries} lockstep_main lockstep_options lockstep_random123 EXPORT lockstep
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lockstep)
install(DIRECTORY ${layers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lockstep FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(EXPORT lockstep NAMESPACE lockstep:: FILE lockstep-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lockstep-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/lockstep-config.cmake cmake/RequireCompiler.cmake ${PROJECT_BINARY_DIR}/lockstep-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_CONTACT "The lockstep authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Distributed message-passing simulator")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libfmt-dev, nlohmann-json3-dev, librandom123-dev, robin-map-dev")
include(CPack)
