library = geometry.o edges.o doubled.o
vpath %.f90 src
vpath %.F90 app
vpath %.c src

shapes: main.o $(library)
	$(FC) $^ -o $@
%.o: %.f90
	$(FC) -cpp -MMD -c $< -o $@
%.o: %.F90
	$(FC) -MMD -c $< -o $@

# The first build needs the order; the dependency files then say what to rebuild.
main.o edges.o: | geometry.o
-include *.d
