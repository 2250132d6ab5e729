# Install folders differ from build folders, as on macOS, so that a mix-up of the two cannot pass.
set(Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR "extension/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}")
set(Slicer_INSTALL_QTSCRIPTEDMODULES_SHARE_DIR "extension/share/Slicer-5.12/qt-scripted-modules")
option(BUILD_TESTING "Register tests" ON)
enable_testing()

# The build copies the listed files to DESTINATION_DIR, and that folder is what gets installed.
function(ctkMacroCompilePythonScript)
  cmake_parse_arguments(arg "NO_INSTALL_SUBDIR" "TARGET_NAME;DESTINATION_DIR;INSTALL_DIR" "SCRIPTS;RESOURCES" ${ARGN})
  if(arg_UNPARSED_ARGUMENTS OR NOT (arg_TARGET_NAME AND arg_SCRIPTS AND arg_DESTINATION_DIR AND arg_INSTALL_DIR))
    message(FATAL_ERROR "ctkMacroCompilePythonScript has an unknown argument or lacks a required one: ${ARGN}")
  endif()
  list(TRANSFORM arg_SCRIPTS APPEND ".py" REGEX "(^|/)[^./]+$")

  set(copies)
  foreach(name IN LISTS arg_SCRIPTS arg_RESOURCES)
    set(original "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
    set(copy "${arg_DESTINATION_DIR}/${name}")
    add_custom_command(OUTPUT "${copy}" DEPENDS "${original}" COMMAND "${CMAKE_COMMAND}" -E copy "${original}" "${copy}")
    list(APPEND copies "${copy}")
  endforeach()
  add_custom_target(Copy${arg_TARGET_NAME}PythonFiles ALL DEPENDS ${copies})

  if(arg_NO_INSTALL_SUBDIR)
    string(APPEND arg_DESTINATION_DIR "/")
  endif()
  install(DIRECTORY "${arg_DESTINATION_DIR}" DESTINATION "${arg_INSTALL_DIR}" COMPONENT RuntimeLibraries)
endfunction()

function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(arg "WITH_GENERIC_TESTS" "NAME" "SCRIPTS;RESOURCES" ${ARGN})
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_NAME)
    message(FATAL_ERROR "slicerMacroBuildScriptedModule has an unknown argument or lacks NAME: ${ARGN}")
  endif()
  ctkMacroCompilePythonScript(TARGET_NAME ${arg_NAME} SCRIPTS ${arg_SCRIPTS} RESOURCES ${arg_RESOURCES}
    DESTINATION_DIR "${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}"
    INSTALL_DIR "${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}" NO_INSTALL_SUBDIR)
endfunction()

# With no Slicer to run the script, the test passes if the script is there.
function(slicer_add_python_unittest)
  cmake_parse_arguments(arg "" "SCRIPT" "" ${ARGN})
  get_filename_component(name "${arg_SCRIPT}" NAME_WE)
  add_test(NAME py_${name} COMMAND "${CMAKE_COMMAND}" -E md5sum "${CMAKE_CURRENT_SOURCE_DIR}/${arg_SCRIPT}")
endfunction()
