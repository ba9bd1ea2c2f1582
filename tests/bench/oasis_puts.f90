! The atmosphere for coupled.py's case of OASIS's puts, of which only the first moves data.
module oasis_puts
  use, intrinsic :: iso_c_binding
  use mod_oasis
  implicit none

  interface
    type(c_funptr) function bench_real_function(symbol) bind(c)
      import
      character(c_char), intent(in) :: symbol(*)
    end function

    subroutine bench_put_cost(traced, direct) bind(c)
      import
      type(c_funptr), value :: traced, direct
    end subroutine

    ! The rest are the optional arguments of any version.
    subroutine put(id, time, values, info, a, b, c, d, e, f)
      import
      integer :: id, time, info
      real(c_double) :: values(:)
      integer, optional :: a, b, c, d, e, f
    end subroutine
  end interface

  procedure(put), pointer :: real_put
  real(c_double) :: values(24) = 0
  integer :: field, info, time = 0

contains

  subroutine traced(count) bind(c)
    integer(c_int), value :: count
    do time = time, time + count - 1
      call oasis_put(field, time, values, info)
    end do
  end subroutine

  subroutine direct(count) bind(c)
    integer(c_int), value :: count
    do time = time, time + count - 1
      call real_put(field, time, values, info)
    end do
  end subroutine

end module

program main
  use oasis_puts
  implicit none
  integer :: id, partition

  call oasis_init_comp(id, 'atmos', info)
  call oasis_def_partition(partition, [CLIM_Apple, 0, size(values)], info)
  call oasis_def_var(field, 'AFLUX', partition, [1, 1], OASIS_Out, [1, size(values)], OASIS_Real, &
                     info)
  call oasis_enddef(info)
  call c_f_procpointer( &
    bench_real_function('__mod_oasis_getput_interface_MOD_oasis_put_r18'//c_null_char), real_put)
  call traced(1)
  call bench_put_cost(c_funloc(traced), c_funloc(direct))
  call oasis_terminate(info)
end program
