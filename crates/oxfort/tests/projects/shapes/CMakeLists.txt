cmake_minimum_required(VERSION 3.20)
project(shapes C Fortran)

add_library(geometry src/geometry.f90 src/edges.f90 src/doubled.c)
add_executable(shapes app/main.F90)
add_executable(from_c from_c.c)
set_target_properties(from_c PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(shapes geometry)
target_link_libraries(from_c geometry)
