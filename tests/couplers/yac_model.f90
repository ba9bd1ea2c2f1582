! The atmosphere of test_yac.py's pair, through YAC's Fortran interface. It takes the arguments of
! yac_model.c, but of the actions it reads only the first, which says whether it gets before it puts.
program yac_model
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use yac
  implicit none
  character(len=32) :: name, step_length, word
  real(real64) :: state(4, 1, 1), received(4, 1), x(2)
  integer :: steps, step, component, grid, points, flux, sst, info, error

  call get_command_argument(1, name)
  call get_command_argument(2, step_length)
  call get_command_argument(3, word)
  read (word, *) steps
  call get_command_argument(4, word)

  call yac_finit()
  call yac_fdef_calendar(YAC_PROLEPTIC_GREGORIAN)
  call yac_fdef_comp(trim(name), component)
  x = [0.0_real64, 0.1_real64]
  call yac_fdef_grid(trim(name), [2, 2], [0, 0], x, x, grid)
  call yac_fdef_points(grid, [2, 2], YAC_LOCATION_CORNER, x, x, points)
  call yac_fdef_field('flux_out', component, [points], 1, 1, trim(step_length), &
                      YAC_TIME_UNIT_SECOND, flux)
  call yac_fdef_field('sst_in', component, [points], 1, 1, trim(step_length), &
                      YAC_TIME_UNIT_SECOND, sst)
  call yac_fenddef()

  state = 1
  received = 0
  do step = 1, steps
    if (word(:3) /= 'get') call yac_fput(flux, 4, 1, 1, state, info, error)
    call yac_fget(sst, 4, 1, received, info, error)
    if (word(:3) == 'get') call yac_fput(flux, 4, 1, 1, state, info, error)
    state(:, 1, 1) = state(:, 1, 1) / 3 + received(:, 1) / 7 + info
  end do
  print '(a, 1x, a, 1x, z16)', 'result', trim(name), transfer(sum(state), 0_int64)
  call yac_ffinalize()
end program
