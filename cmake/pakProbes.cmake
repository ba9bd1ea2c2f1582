# Small builds that show whether a project's MPI and Fortran compiler go with this pak.

# Builds CODE as the program ${_pak_probe}; further arguments are try_compile's.
macro(_pak_build_probe result language code)
  set(_pak_suffix_C c)
  set(_pak_suffix_CXX cpp)
  set(_pak_suffix_Fortran f90)
  set(_pak_probe "${CMAKE_BINARY_DIR}/CMakeFiles/pak/probe")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  file(WRITE "${_pak_probe}.${_pak_suffix_${language}}" "${code}\n")
  try_compile(_pak_is_built "${_pak_probe}.dir" "${_pak_probe}.${_pak_suffix_${language}}"
    LINK_LIBRARIES MPI::MPI_${language} COPY_FILE "${_pak_probe}" ${ARGN})
  set(${result} ${_pak_is_built})
  unset(_pak_is_built CACHE)
endmacro()

# The sonames of the MPI that the project links for LANGUAGE; empty if there is no telling.
# A linked program shows them whether FindMPI or the compiler itself supplies the library.
function(_pak_mpi_sonames result language)
  set(code_C "int PMPI_Finalize(void); int main(void) { return PMPI_Finalize(); }")
  set(code_CXX "extern \"C\" int PMPI_Finalize(); int main() { return PMPI_Finalize(); }")
  set(code_Fortran "interface\nsubroutine finalize() bind(c, name='PMPI_Finalize')
    end subroutine\nend interface\ncall finalize()\nend")
  _pak_build_probe(is_built ${language} "${code_${language}}")
  set(sonames "")
  if(is_built)
    file(STRINGS "${_pak_probe}" sonames REGEX "^libmpi[^ /]*\\.so[.0-9]*$")
  endif()
  set(${result} "${sonames}" PARENT_SCOPE)
endfunction()

function(_pak_can_read_module result directory)
  _pak_build_probe(is_built Fortran "use pak_mod\nend"
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${directory}")
  set(${result} ${is_built} PARENT_SCOPE)
endfunction()
