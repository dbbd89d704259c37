! An image pipeline through pointers: blur in place, gradients, a threshold, and flips of the frame.
module filters
  implicit none
contains
  subroutine blur(image)
    real, pointer :: image(:,:)
    integer :: m, n
    m = size(image, 1)
    n = size(image, 2)
    image(2:m-1, :) = 0.25*image(1:m-2, :) + 0.5*image(2:m-1, :) + 0.25*image(3:m, :)
    image(:, 2:n-1) = 0.25*image(:, 1:n-2) + 0.5*image(:, 2:n-1) + 0.25*image(:, 3:n)
  end subroutine blur

  subroutine find_edges(image, edges, strong)
    real, pointer :: image(:,:), edges(:,:)
    integer, intent(out) :: strong
    real, dimension(size(edges, 1), size(edges, 2)) :: gx, gy
    integer :: m, n
    m = size(image, 1)
    n = size(image, 2)
    gx = image(3:m, 2:n-1) - image(1:m-2, 2:n-1)
    gy = image(2:m-1, 3:n) - image(2:m-1, 1:n-2)
    edges = sqrt(gx**2 + gy**2)
    where (edges < 0.02) edges = 0
    strong = count(edges > 0.1)
  end subroutine find_edges
end module filters

program edge_filter
  use filters
  implicit none
  integer, parameter :: m = 1280, n = 720
  real, pointer :: scene(:,:), frame(:,:), edges(:,:)
  real(8) :: energy
  integer :: i, j, shot, strong

  allocate(scene(m, n), frame(m, n), edges(m-2, n-2))
  forall (i = 1:m, j = 1:n) scene(i, j) = mod(i/23 + j/17, 2) + 0.1*mod(i*j, 7)
  energy = 0
  do shot = 1, 300
    frame = scene*(1 + 0.001*shot)
    call blur(frame)
    call find_edges(frame, edges, strong)
    energy = energy + strong
    scene = scene(:, n:1:-1)
  end do
  print '(es12.3)', energy, sum(dble(edges))
end program edge_filter
