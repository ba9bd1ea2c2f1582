cmakedir = $(libdir)/cmake/$(PACKAGE)
cmake_DATA = cmake/pakConfig.cmake cmake/pakConfigVersion.cmake
dist_cmake_DATA = cmake/pakProbes.cmake
