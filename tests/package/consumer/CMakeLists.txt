# A model's project, in the languages and with the request that test_cmake.py gives.
cmake_minimum_required(VERSION 3.12)
project(model LANGUAGES ${LANGUAGES})

find_package(pak ${REQUEST})
find_package(pak ${REQUEST}) # as a second directory of the project would
foreach(name VERSION FOUND fortran_FOUND functions_FOUND)
  message(STATUS "pak_${name}=${pak_${name}}")
endforeach()

if(SOURCE)
  list(GET LANGUAGES 0 language)
  set_source_files_properties(${SOURCE} PROPERTIES LANGUAGE ${language})
  add_executable(model ${SOURCE})
  target_link_libraries(model PRIVATE pak::${TARGET_NAME})
  if(TARGET_NAME STREQUAL "functions")
    target_compile_options(model PRIVATE -finstrument-functions)
  endif()
  add_custom_command(TARGET model POST_BUILD COMMAND pak::tool --version)
endif()
