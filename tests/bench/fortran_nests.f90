! One round of the timers of workload.h, by name.
subroutine run_nests(c_pak, names, name_length, nests, sweeps) bind(c, name='fortran_run_nests')
  use, intrinsic :: iso_c_binding
  use pak_mod
  implicit none
  type(c_ptr), value :: c_pak
  character(kind=c_char), intent(in) :: names(*)
  integer(c_int), value :: name_length, nests, sweeps

  call run(pak_t(c_pak), names)

contains

  subroutine run(pak, nest)
    type(pak_t), intent(in) :: pak
    character(len=name_length), intent(in) :: nest(3, nests)
    integer :: sweep, n

    do sweep = 1, sweeps
      do n = 1, nests
        call pak_begin(pak, nest(1, n))
        call pak_begin(pak, nest(2, n))
        call pak_begin(pak, nest(3, n))
        call pak_end(pak, nest(3, n))
        call pak_end(pak, nest(2, n))
        call pak_end(pak, nest(1, n))
      end do
    end do
  end subroutine

end subroutine
