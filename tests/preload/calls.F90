! The same calls on two ranks through mpif.h, "use mpi" (USE_MPI) or "use mpi_f08" (USE_MPI_F08).
#ifdef USE_MPI_F08
#define HANDLE(kind) type(kind)
#define STATUS type(MPI_Status) :: status
#define FIELD(name) status%name
#else
#define HANDLE(kind) integer
#define STATUS integer :: status(MPI_STATUS_SIZE)
#define FIELD(name) status(name)
#endif

program calls
#if defined(USE_MPI_F08)
  use mpi_f08
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if !defined(USE_MPI_F08) && !defined(USE_MPI)
  include 'mpif.h'
#endif
  HANDLE(MPI_Comm) :: reversed
  integer :: rank, ierror = -1

  call MPI_Init(ierror)
  call succeeded('MPI_Init')
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, 1 - rank, reversed, ierror)
  call succeeded('MPI_Comm_split')
  call collectives()
  if (rank == 0) call sends()
  if (rank == 1) call receives()
  call open_and_close()
  call failure()
#ifdef USE_MPI_F08
  call MPI_Barrier(MPI_COMM_WORLD)
#else
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
#endif
  call MPI_Finalize(ierror)
  call succeeded('MPI_Finalize')

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'wrong: ', what
    error stop 1
  end subroutine

  ! Spoils ierror afterwards, so that a call that leaves it alone is noticed.
  subroutine succeeded(what)
    character(*), intent(in) :: what
    call check(ierror == MPI_SUCCESS, 'ierror of '//what)
    ierror = -1
  end subroutine

  subroutine collectives()
    integer :: total, both(2)
    total = 20 + rank
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, reversed, ierror)
    call succeeded('MPI_Allreduce')
    call check(total == 41, 'sum in place')
    both = 5 + rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, both, 1, MPI_INTEGER, reversed, ierror)
    call check(all(both == [6, 5]), 'gather in place')
  end subroutine

  subroutine sends()
    integer :: tag
    do tag = 1, 5
      call MPI_Send(10*tag, 1, MPI_INTEGER, 0, tag, reversed, ierror)
      call succeeded('MPI_Send')
    end do
  end subroutine

  subroutine receives()
    HANDLE(MPI_Request) :: requests(2)
    STATUS
    integer, volatile :: first, second
    integer :: which, polls
    logical :: done

    call MPI_Recv(first, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, status, ierror)
    call succeeded('MPI_Recv')
    call check(FIELD(MPI_SOURCE) == 1 .and. FIELD(MPI_TAG) == 1 .and. first == 10, 'status')
    call MPI_Recv(first, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &
                  MPI_STATUS_IGNORE, ierror)

    requests(1) = MPI_REQUEST_NULL
    call MPI_Irecv(first, 1, MPI_INTEGER, 1, MPI_ANY_TAG, reversed, requests(2), ierror)
    call MPI_Waitany(2, requests, which, status, ierror)
    call succeeded('MPI_Waitany')
    call check(FIELD(MPI_TAG) == 3 .and. requests(2) == MPI_REQUEST_NULL, 'request')

    call MPI_Irecv(second, 1, MPI_INTEGER, 1, MPI_ANY_TAG, reversed, requests(2), ierror)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierror)
    call check(second == 40, 'message')

    call MPI_Irecv(first, 1, MPI_INTEGER, 1, MPI_ANY_TAG, reversed, requests(1), ierror)
    polls = 0
    done = .false.
    do while (.not. done)
      call MPI_Test(requests(1), done, MPI_STATUS_IGNORE, ierror)
      polls = polls + 1
    end do
    call check(first == 50, 'polled message')
    print *, polls, which
  end subroutine

  ! The name's length is a hidden argument.
  subroutine open_and_close()
    HANDLE(MPI_File) :: file
    call MPI_File_open(MPI_COMM_WORLD, 'restart.dat  ', MPI_MODE_CREATE + MPI_MODE_WRONLY, &
                       MPI_INFO_NULL, file, ierror)
    call succeeded('MPI_File_open')
    call MPI_File_close(file, ierror)
  end subroutine

  subroutine failure()
    integer :: code, class
    call MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN, ierror)
    call MPI_Ssend(rank, 1, MPI_INTEGER, 99, 0, reversed, code)
    call MPI_Error_class(code, class, ierror)
    call check(class == MPI_ERR_RANK, 'ierror of a failed call')
  end subroutine

end program
