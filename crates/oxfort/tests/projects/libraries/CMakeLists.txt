cmake_minimum_required(VERSION 3.20)
project(libraries C Fortran)

include(FortranCInterface)
FortranCInterface_VERIFY()
FortranCInterface_HEADER(names.h SYMBOLS a_b geometry:area)

find_package(LAPACK REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS Fortran)
find_package(MPI REQUIRED COMPONENTS Fortran)
if(NOT MPI_Fortran_HAVE_F77_HEADER OR NOT MPI_Fortran_HAVE_F90_MODULE OR NOT MPI_Fortran_HAVE_F08_MODULE)
  message(FATAL_ERROR "an interface of MPI is missing")
endif()

add_executable(ranks ranks.F90)
target_link_libraries(ranks MPI::MPI_Fortran)
add_executable(solve solve.f90)
target_link_libraries(solve LAPACK::LAPACK OpenMP::OpenMP_Fortran)
