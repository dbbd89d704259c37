AUTOMAKE_OPTIONS = subdir-objects
lib_LTLIBRARIES = libgeometry.la
libgeometry_la_SOURCES = src/geometry.f90 src/edges.f90 src/doubled.c
bin_PROGRAMS = shapes from_c
shapes_SOURCES = app/main.F90
shapes_LDADD = libgeometry.la
from_c_LDADD = libgeometry.la $(FCLIBS)

src/edges.lo app/main.$(OBJEXT): src/geometry.lo
