cmake_minimum_required(VERSION 3.20.6...3.22.6 FATAL_ERROR)

project(PathReg)

# The public addresses, empty until the repository is published: see docs/publishing.md.
# The Extensions Index reads these lines as text, so each value must be one quoted literal, without variables.
set(EXTENSION_HOMEPAGE "")
set(EXTENSION_ICONURL "")
set(EXTENSION_SCREENSHOTURLS "")

set(EXTENSION_CATEGORY "Registration")
set(EXTENSION_CONTRIBUTORS "PathReg contributors")
set(EXTENSION_DESCRIPTION "Aligns a follow-up scan with its baseline and lists what changed, for review. Research software, not a medical device.")
set(EXTENSION_DEPENDS "PyTorch")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_SOURCE_DIR}/README.md")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})
include("${CMAKE_CURRENT_SOURCE_DIR}/CMake/PathRegCollectFiles.cmake")

# The library goes beside the module. Listed in the module's own macro as ../PathRegLib, it would miss the package.
pathreg_collect_files("PathRegLib/*" library_scripts library_resources)
ctkMacroCompilePythonScript(
  TARGET_NAME PathRegLib
  SCRIPTS ${library_scripts}
  RESOURCES ${library_resources}
  DESTINATION_DIR ${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}
  INSTALL_DIR ${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}
  NO_INSTALL_SUBDIR
  )
install(FILES LICENSE DESTINATION ${Slicer_INSTALL_QTSCRIPTEDMODULES_SHARE_DIR}/PathReg COMPONENT RuntimeLibraries)

add_subdirectory(PathReg)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
