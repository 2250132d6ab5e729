# Finds every file that matches a recursive pattern under the current source folder, as Python scripts and the rest.
# Slicer's macros drop an unlisted file in silence, so no list is kept by hand.
function(pathreg_collect_files pattern scripts_variable resources_variable)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS
    RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/${pattern}")
  list(FILTER scripts EXCLUDE REGEX "(^|/)(\\.|__pycache__/|CMakeLists\\.txt$)")
  set(resources ${scripts})
  list(FILTER scripts INCLUDE REGEX "\\.py$")
  list(FILTER resources EXCLUDE REGEX "\\.py$")
  set(${scripts_variable} ${scripts} PARENT_SCOPE)
  set(${resources_variable} ${resources} PARENT_SCOPE)
endfunction()
