# What a wheel holds beside the Python sources. The module and the command each come with the shared
# libraries that they need, short of the system's C and C++ runtimes.
function(install_with_libraries target destination libraries_from_there)
  # An RPATH, unlike a RUNPATH, also finds the libraries' own libraries.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN/${libraries_from_there})
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET ${target}_libraries
          DESTINATION ${destination} COMPONENT wheel)
  install(RUNTIME_DEPENDENCY_SET ${target}_libraries DESTINATION ${ARGN} COMPONENT wheel
          PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so")
endfunction()

install_with_libraries(pairstream_python pairstream lib pairstream/lib)
# The command itself goes on the PATH, so that it does not wait for an interpreter to start.
install_with_libraries(pairstream_cli ${SKBUILD_SCRIPTS_DIR} ../lib/pairstream
                       ${SKBUILD_DATA_DIR}/lib/pairstream)
