# Extensions that depend on this one would find it by this file.
file(TOUCH "${CMAKE_BINARY_DIR}/${PROJECT_NAME}Config.cmake")
