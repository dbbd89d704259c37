project('shapes', 'c', 'fortran')

geometry = static_library('geometry', 'src/geometry.f90', 'src/edges.f90', 'src/doubled.c')
executable('shapes', 'app/main.F90', link_with: geometry)
executable('from_c', 'from_c.c', link_with: geometry)
