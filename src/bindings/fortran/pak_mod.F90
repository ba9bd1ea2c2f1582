! pak for Fortran. Each procedure means what it does in pak.h; doc/fortran.md has the differences.
! SPDX-License-Identifier: BSD-3-Clause
!
! Nothing here is saved or allocated. Every procedure is recursive, which keeps its variables on
! the calling thread's stack with any compiler.
module pak_mod
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: output_unit
#ifdef HAVE_MPI_F08
  use mpi_f08, only: MPI_Comm
#endif
  implicit none
  private

  public :: pak_strerror, pak_version
  public :: pak_new, pak_delete, pak_default, pak_set_component, pak_set_metadata, pak_step
  public :: pak_register, pak_start, pak_stop, pak_begin, pak_end, pak_is_filtered
  public :: pak_add_time, pak_query, pak_reset, pak_pause, pak_resume
  public :: pak_report, pak_report_with
  public :: pak_trace_is_enabled, pak_setup_trace_is_enabled, pak_region_trace_is_enabled
  public :: pak_get_config_output_path, pak_trace_start_setup, pak_trace_start_ex, pak_trace_stop
  public :: pak_trace_stop_as, pak_trace_record, pak_declare_coupling, pak_flush_trace

  ! Until it is assigned, and after pak_delete, every call on it does nothing.
  type, public :: pak_t
    type(c_ptr) :: ptr = c_null_ptr ! C's struct pak *
  end type

  type, bind(c), public :: pak_timer_info
    integer(c_int64_t) :: calls
    real(c_double) :: inclusive, exclusive, shortest, longest
    integer(c_int) :: threads, running
  end type

  interface pak_new
    module procedure new_from_integer
#ifdef HAVE_MPI_F08
    module procedure new_from_mpi_f08
#endif
  end interface

  integer(c_int), parameter :: NOT_GIVEN = -1

#include "constants.inc"
#include "c_interfaces.inc"

contains

  ! Strings are returned at a fixed length, as any other would come from the heap.
  recursive function pak_strerror(code) result(text)
    integer(c_int), intent(in) :: code
    character(len=128) :: text
    call c_assign(text, len(text, c_size_t), c_strerror(code))
  end function

  recursive function pak_version() result(text)
    character(len=32) :: text
    call c_assign(text, len(text, c_size_t), c_version())
  end function

  ! ---- Life cycle ----

  recursive type(pak_t) function new_from_integer(comm, capacity) result(pak)
    integer(c_int), intent(in), optional :: comm, capacity
    pak%ptr = c_new(comm, value_or(capacity, 0_c_int))
  end function

#ifdef HAVE_MPI_F08
  recursive type(pak_t) function new_from_mpi_f08(comm, capacity) result(pak)
    type(MPI_Comm), intent(in) :: comm
    integer(c_int), intent(in), optional :: capacity
    pak = new_from_integer(int(comm%MPI_VAL, c_int), capacity)
  end function
#endif

  recursive subroutine pak_delete(pak)
    type(pak_t), intent(inout) :: pak
    call c_delete(pak%ptr)
    pak%ptr = c_null_ptr
  end subroutine

  recursive type(pak_t) function pak_default() result(pak)
    pak%ptr = c_default()
  end function

  recursive subroutine pak_set_component(pak, comp_name, comp_rank, comp_size)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: comp_name
    integer(c_int), intent(in) :: comp_rank, comp_size
    call c_set_component(pak%ptr, comp_name, length(comp_name), comp_rank, comp_size)
  end subroutine

  recursive subroutine pak_set_metadata(pak, key, value, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: key, value
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_set_metadata(pak%ptr, key, length(key), value, length(value)), ierror)
  end subroutine

  recursive subroutine pak_step(pak, datetime, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in), optional :: datetime
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_step(pak%ptr, datetime, length(datetime)), ierror)
  end subroutine

  ! ---- Timers ----

  recursive integer(c_int) function pak_register(pak, name, ierror) result(idx)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: ierror
    idx = c_register(pak%ptr, name, length(name))
    call hand_back(error_in(idx), ierror)
  end function

  recursive subroutine pak_start(pak, idx, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(in) :: idx
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_start(pak%ptr, idx), ierror)
  end subroutine

  recursive subroutine pak_stop(pak, idx, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(in) :: idx
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_stop(pak%ptr, idx), ierror)
  end subroutine

  recursive subroutine pak_begin(pak, name, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_begin(pak%ptr, name, length(name)), ierror)
  end subroutine

  recursive subroutine pak_end(pak, name, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_end(pak%ptr, name, length(name)), ierror)
  end subroutine

  recursive subroutine pak_add_time(pak, name, seconds, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    real(c_double), intent(in) :: seconds
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_add_time(pak%ptr, name, length(name), seconds), ierror)
  end subroutine

  recursive subroutine pak_query(pak, name, info, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    type(pak_timer_info), intent(out) :: info
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_query(pak%ptr, name, length(name), info), ierror)
  end subroutine

  recursive subroutine pak_reset(pak, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_reset(pak%ptr), ierror)
  end subroutine

  recursive subroutine pak_pause(pak, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_pause(pak%ptr), ierror)
  end subroutine

  recursive subroutine pak_resume(pak, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_resume(pak%ptr), ierror)
  end subroutine

  recursive logical function pak_is_filtered(pak, name, symbol)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    character(len=*), intent(in), optional :: symbol
    pak_is_filtered = c_is_filtered(pak%ptr, name, length(name), symbol, length(symbol)) /= 0
  end function

  recursive subroutine pak_report(pak, file, unit, append, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in), optional :: file
    integer(c_int), intent(in), optional :: unit
    logical, intent(in), optional :: append
    integer(c_int), intent(out), optional :: ierror
    call pak_report_with(pak, '', file, unit, append, ierror)
  end subroutine

  recursive subroutine pak_report_with(pak, options, file, unit, append, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: options
    character(len=*), intent(in), optional :: file
    integer(c_int), intent(in), optional :: unit
    logical, intent(in), optional :: append
    integer(c_int), intent(out), optional :: ierror
    logical(c_bool) :: appends
    integer :: ignored

    appends = .false.
    if (present(append)) appends = logical(append, c_bool)
    ! Fortran and C buffer standard output separately. C's side is flushed after the report.
    flush (output_unit, iostat=ignored)
    call hand_back(c_report(pak%ptr, options, length(options), file, length(file), appends, &
                            unit, c_funloc(write_line)), ierror)
  end subroutine

  ! ---- Traces ----

  recursive logical function pak_trace_is_enabled(pak)
    type(pak_t), intent(in) :: pak
    pak_trace_is_enabled = c_trace_is_enabled(pak%ptr) /= 0
  end function

  recursive logical function pak_setup_trace_is_enabled(pak)
    type(pak_t), intent(in) :: pak
    pak_setup_trace_is_enabled = c_setup_trace_is_enabled(pak%ptr) /= 0
  end function

  recursive logical function pak_region_trace_is_enabled(pak, level)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(in) :: level
    pak_region_trace_is_enabled = c_region_trace_is_enabled(pak%ptr, level) /= 0
  end function

  recursive function pak_get_config_output_path(pak) result(path)
    type(pak_t), intent(in) :: pak
    character(len=4096) :: path ! PATH_MAX
    call c_assign(path, len(path, c_size_t), c_get_config_output_path(pak%ptr))
  end function

  recursive integer(c_int) function pak_trace_start_setup(pak, name, type, ierror) result(handle)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: name
    integer(c_int), intent(in) :: type
    integer(c_int), intent(out), optional :: ierror
    handle = c_trace_start_setup(pak%ptr, name, length(name), type)
    call hand_back(error_in(handle), ierror)
  end function

  recursive integer(c_int) function pak_trace_start_ex(pak, field, component, grid, type, put_idx, &
                                                       datetime, action, level, ierror) &
      result(handle)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: field
    character(len=*), intent(in), optional :: component, grid, datetime
    integer(c_int), intent(in), optional :: type, put_idx, action, level
    integer(c_int), intent(out), optional :: ierror
    handle = c_trace_start_ex(pak%ptr, field, length(field), component, length(component), &
                              grid, length(grid), value_or(type, PAK_EVENT_TYPE_REGION), &
                              value_or(put_idx, NOT_GIVEN), datetime, length(datetime), &
                              value_or(action, NOT_GIVEN), value_or(level, PAK_TRACE_LEVEL_COARSE))
    call hand_back(error_in(handle), ierror)
  end function

  recursive subroutine pak_trace_stop(pak, handle, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(in) :: handle
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_trace_stop(pak%ptr, handle), ierror)
  end subroutine

  recursive subroutine pak_trace_stop_as(pak, handle, action, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(in) :: handle, action
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_trace_stop_as(pak%ptr, handle, action), ierror)
  end subroutine

  recursive subroutine pak_trace_record(pak, field, component, grid, type, tstart, tend, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: field
    character(len=*), intent(in), optional :: component, grid
    integer(c_int), intent(in), optional :: type
    real(c_double), intent(in) :: tstart, tend
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_trace_record(pak%ptr, field, length(field), component, length(component), &
                                  grid, length(grid), value_or(type, PAK_EVENT_TYPE_REGION), &
                                  tstart, tend), ierror)
  end subroutine

  recursive subroutine pak_declare_coupling(pak, source_component, source_field, put_idx, &
                                            target_component, target_field, ierror)
    type(pak_t), intent(in) :: pak
    character(len=*), intent(in) :: source_component, source_field, target_component, target_field
    integer(c_int), intent(in), optional :: put_idx
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_declare_coupling(pak%ptr, source_component, length(source_component), &
                                      source_field, length(source_field), &
                                      value_or(put_idx, NOT_GIVEN), &
                                      target_component, length(target_component), &
                                      target_field, length(target_field)), ierror)
  end subroutine

  recursive subroutine pak_flush_trace(pak, ierror)
    type(pak_t), intent(in) :: pak
    integer(c_int), intent(out), optional :: ierror
    call hand_back(c_flush_trace(pak%ptr), ierror)
  end subroutine

  ! ---- Private ----

  pure recursive integer(c_size_t) function length(text)
    character(len=*), intent(in), optional :: text
    length = 0
    if (present(text)) length = len(text, c_size_t)
  end function

  pure recursive integer(c_int) function value_or(argument, fallback)
    integer(c_int), intent(in), optional :: argument
    integer(c_int), intent(in) :: fallback
    value_or = fallback
    if (present(argument)) value_or = argument
  end function

  pure recursive integer(c_int) function error_in(idx)
    integer(c_int), intent(in) :: idx
    error_in = merge(idx, PAK_SUCCESS, idx < PAK_NOT_RECORDED)
  end function

  ! By value, so that the call that gives the status is made even if ierror is absent.
  recursive subroutine hand_back(status, ierror)
    integer(c_int), value :: status
    integer(c_int), intent(out), optional :: ierror
    if (present(ierror)) ierror = status
  end subroutine

  ! Writing to a unit that is not open would create a file fort.N.
  recursive logical(c_bool) function write_line(unit, line, line_length) &
      bind(c, name='pak_fortran_write_line')
    integer(c_int), value :: unit
    integer(c_size_t), value :: line_length
    character(kind=c_char), intent(in) :: line(line_length)
    integer :: status
    logical :: is_open

    write_line = .false.
    inquire (unit=unit, opened=is_open, iostat=status)
    if (status /= 0) return
    if (.not. is_open) return
    write (unit, '(*(a))', iostat=status) line
    if (status == 0) flush (unit, iostat=status)
    write_line = logical(status == 0, c_bool)
  end function

end module
