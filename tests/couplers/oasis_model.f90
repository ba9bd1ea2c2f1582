! A component for OASIS3-MCT, whose time step is given by its arguments:
!   oasis_model NAME SECONDS_PER_STEP STEPS ACTION...
! An ACTION is "work:SECONDS", which its ranks share, "stop:STEP", or "put:FIELD" or "get:FIELD" with
! an optional ":r14", ":r24", ":r28" or ":bundle". Each rank prints the bits of its result, and the
! seconds that it has spent in puts and gets.
program oasis_model
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use mod_oasis
  use mpi
  implicit none

  interface
    integer(c_int) function usleep(microseconds) bind(c)
      import
      integer(c_int), value :: microseconds
    end function
  end interface

  type action
    character(len=32) :: verb, subject, form
    integer :: id
  end type

  integer, parameter :: points = 24
  type(action), allocatable :: actions(:)
  character(len=32) :: name
  real(real64), allocatable :: state(:)
  real(real64) :: exchanging = 0
  integer :: step_length, steps, step, comm, rank, ranks, partition, id, i, status

  call read_arguments()
  call oasis_init_comp(id, trim(name), status)
  call oasis_get_localcomm(comm, status)
  call MPI_Comm_rank(comm, rank, status)
  call MPI_Comm_size(comm, ranks, status)
  state = [(sqrt(real(i + rank * (points / ranks), real64)), i = 1, points / ranks)]
  call define()

  do step = 0, steps - 1
    do i = 1, size(actions)
      call act(actions(i), step * step_length)
    end do
  end do

  print '(a, 1x, a, 1x, i0, 1x, z16)', 'result', trim(name), rank, transfer(sum(state), 0_int64)
  print '(a, 1x, a, 1x, i0, 1x, f12.6)', 'exchanging', trim(name), rank, exchanging
  call oasis_terminate(status)

contains

  subroutine read_arguments()
    character(len=100) :: word
    integer :: k, colon
    call get_command_argument(1, name)
    call get_command_argument(2, word)
    read (word, *) step_length
    call get_command_argument(3, word)
    read (word, *) steps
    allocate (actions(command_argument_count() - 3))
    do k = 1, size(actions)
      call get_command_argument(k + 3, word)
      word = trim(word)//'::'
      colon = index(word, ':')
      actions(k)%verb = word(:colon - 1)
      word = word(colon + 1:)
      colon = index(word, ':')
      actions(k)%subject = word(:colon - 1)
      word = word(colon + 1:)
      actions(k)%form = word(:index(word, ':') - 1)
    end do
  end subroutine

  subroutine define()
    integer :: k, dimensions(2), bounds(2)
    call oasis_def_partition(partition, [CLIM_Apple, rank * size(state), size(state)], status)
    do k = 1, size(actions)
      if (actions(k)%verb /= 'put' .and. actions(k)%verb /= 'get') cycle
      dimensions = [1, merge(2, 1, actions(k)%form == 'bundle')]
      bounds = [1, size(state)]
      call oasis_def_var(actions(k)%id, actions(k)%subject, partition, dimensions, &
                         merge(OASIS_Out, OASIS_In, actions(k)%verb == 'put'), bounds, &
                         OASIS_Real, status)
    end do
    call oasis_enddef(status)
  end subroutine

  subroutine act(this, time)
    type(action), intent(in) :: this
    integer, intent(in) :: time
    real(real64) :: number
    if (this%verb == 'put' .or. this%verb == 'get') then
      if (this%id /= OASIS_Var_Uncpl) call exchange(this, time)
      return
    end if
    read (this%subject, *) number
    if (this%verb == 'work') status = usleep(nint(1e6_real64 * number / ranks))
    do while (this%verb == 'stop' .and. step == nint(number))
      status = usleep(100000)
    end do
  end subroutine

  subroutine exchange(this, time)
    type(action), intent(in) :: this
    integer, intent(in) :: time
    real(real64), allocatable :: double(:, :)
    real(real32), allocatable :: single(:, :)
    integer :: info
    allocate (double, source=spread(state, 2, merge(2, 1, this%form == 'bundle')))
    allocate (single, source=real(double, real32))
    exchanging = exchanging - MPI_Wtime()
    select case (trim(this%verb)//this%form)
    case ('put'); call oasis_put(this%id, time, double(:, 1), info)
    case ('get'); call oasis_get(this%id, time, double(:, 1), info)
    case ('putr14'); call oasis_put(this%id, time, single(:, 1), info)
    case ('getr14'); call oasis_get(this%id, time, single(:, 1), info)
    case ('putr24'); call oasis_put(this%id, time, single, info)
    case ('getr24'); call oasis_get(this%id, time, single, info)
    case ('putr28', 'putbundle'); call oasis_put(this%id, time, double, info)
    case ('getr28', 'getbundle'); call oasis_get(this%id, time, double, info)
    case default; error stop 'unknown action'
    end select
    exchanging = exchanging + MPI_Wtime()
    state = cos(state + info) + sum(double, 2) / 3 + single(:, 1) / 7
  end subroutine

end program
