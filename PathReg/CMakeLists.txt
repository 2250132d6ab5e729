# Both modules lie in this one folder, so that dropping it on Slicer adds both. The first carries what they share.
set(check_script PathRegCheck.py)
set(check_icon Resources/Icons/PathRegCheck.png)
pathreg_collect_files("*" scripts resources)
list(REMOVE_ITEM scripts ${check_script})
list(REMOVE_ITEM resources ${check_icon})

slicerMacroBuildScriptedModule(NAME PathReg SCRIPTS ${scripts} RESOURCES ${resources} WITH_GENERIC_TESTS)
slicerMacroBuildScriptedModule(NAME PathRegCheck SCRIPTS ${check_script} RESOURCES ${check_icon} WITH_GENERIC_TESTS)

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT PathReg.py)
  slicer_add_python_unittest(SCRIPT ${check_script})
endif()
