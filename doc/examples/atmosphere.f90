! Timers on OpenMP threads, a traced exchange and time steps in Fortran.
!
!     mpifort -fopenmp atmosphere.f90 $(pkg-config --cflags --libs pak_fortran) -o atmosphere
!     OMP_NUM_THREADS=2 YAC_PAK_TRACE=1 mpiexec -n 2 ./atmosphere
program atmosphere
  use mpi_f08
  use pak_mod
  implicit none

  integer, parameter :: days = 5, blocks = 8
  real :: temperature(1000, blocks) = 280, flux
  type(pak_t) :: pak
  character(len=32) :: date
  integer :: provided, rank, ranks, physics, put, day, b

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)

  pak = pak_new(MPI_COMM_WORLD)
  call pak_set_component(pak, 'atmosphere', rank, ranks)
  physics = pak_register(pak, 'physics')

  do day = 1, days
    write (date, '(a, i2.2, a)') '2000-01-', day, 'T00:00:00'

    !$omp parallel do
    do b = 1, blocks
      call pak_start(pak, physics)
      call radiation(temperature(:, b))
      call pak_stop(pak, physics)
    end do

    ! The reduction stands for a coupler's put.
    put = pak_trace_start_ex(pak, 'heat_flux', type=PAK_EVENT_TYPE_PUT, datetime=date)
    call MPI_Reduce(temperature(1, 1), flux, 1, MPI_REAL, MPI_SUM, 0, MPI_COMM_WORLD)
    call pak_trace_stop(pak, put)
    call pak_step(pak, date)
  end do

  call pak_report(pak)
  call pak_delete(pak)
  call MPI_Finalize()

contains

  subroutine radiation(column)
    real, intent(inout) :: column(:)
    call pak_begin(pak_default(), 'radiation')
    column = column - 1e-10*column**4
    call pak_end(pak_default(), 'radiation')
  end subroutine

end program
