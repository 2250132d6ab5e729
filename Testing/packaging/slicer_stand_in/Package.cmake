# Slicer accepts empty addresses, but not a missing licence or README.
foreach(variable EXTENSION_LICENSE_FILE EXTENSION_README_FILE)
  if(NOT EXISTS "${${variable}}")
    message(FATAL_ERROR "${variable} names no file: ${${variable}}")
  endif()
endforeach()
