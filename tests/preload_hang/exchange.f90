! Both ranks receive first.
subroutine swap_halo(rank)
  use mpi
  implicit none
  integer, intent(in) :: rank
  integer :: halo, ierror

  call MPI_Recv(halo, 1, MPI_INTEGER, 1 - rank, 17, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror) ! site: swap_halo
  call MPI_Send(rank, 1, MPI_INTEGER, 1 - rank, 17, MPI_COMM_WORLD, ierror)
end subroutine swap_halo

program exchange
  use mpi
  implicit none
  integer :: rank, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call swap_halo(rank)
  call MPI_Finalize(ierror)
end program exchange
