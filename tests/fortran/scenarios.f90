! Uses pak_mod as a model would. The first argument names a scenario; test_module.py runs them.
program scenarios
  use, intrinsic :: iso_c_binding, only: c_associated, c_double, c_int
  use mpi
  use pak_mod
  implicit none

  interface
    integer(c_int) function allocations_so_far() bind(c)
      import
    end function
  end interface

  type(pak_t) :: pak
  character(len=8192) :: scenario, argument
  integer :: ierror

  call get_command_argument(1, scenario)
  call get_command_argument(2, argument)
  select case (scenario)
  case ('every_call'); call every_call()
  case ('control'); call control()
  case ('no_pak'); call no_pak()
  case ('errors'); call errors()
  case ('long_names'); call long_names()
  case ('paddings'); call paddings()
  case ('allocations'); call allocations()
  case ('threads'); call threads()
  case ('outside_mpi'); call outside_mpi()
  case ('split'); call split_world()
  case ('report_in_order'); call report_in_order()
  case ('report_to_file'); call report_to_file()
  case ('report_to_unit'); call report_to_unit()
  case default; error stop 'unknown scenario'
  end select
  call pak_delete(pak)

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  ! Spoils ierror, so that the next call has to set it.
  subroutine expect_status(expected, what)
    integer, intent(in) :: expected
    character(len=*), intent(in) :: what
    call expect(ierror == expected, what)
    ierror = 99
  end subroutine

  subroutine time(name)
    character(len=*), intent(in) :: name
    call pak_begin(pak, name)
    call pak_end(pak, name)
  end subroutine

  function padded(text)
    character(len=*), intent(in) :: text
    character(len=40) :: padded
    padded = text
  end function

  subroutine every_call()
    integer :: idx, handle

    pak = pak_new()
    call pak_set_component(pak, padded('land'), 0, 1)
    call pak_set_metadata(pak, padded('grid'), padded(' R2 B6'), ierror)
    call expect_status(PAK_SUCCESS, 'metadata')
    call pak_trace_stop(pak, pak_trace_start_setup(pak, padded('init'), PAK_EVENT_TYPE_INIT))

    idx = pak_register(pak, padded('soil'), ierror)
    call expect_status(PAK_SUCCESS, 'register')
    call pak_start(pak, idx)
    call pak_end(pak_default(), 'soil')
    call pak_begin(pak, padded('soil'))
    call pak_stop(pak, idx, ierror)
    call expect_status(PAK_SUCCESS, 'stop')

    handle = pak_trace_start_ex(pak, padded('runoff'), padded('land'), padded('rivers'), &
                                PAK_EVENT_TYPE_PUT, 2, padded('2000-01-01T06:00:00'), &
                                PAK_ACTION_COUPLING, PAK_TRACE_LEVEL_COARSE)
    call pak_trace_stop(pak, handle)
    call pak_trace_stop_as(pak, pak_trace_start_ex(pak, 'defaults'), PAK_ACTION_REDUCTION, ierror)
    call expect_status(PAK_SUCCESS, 'stop_as')
    handle = pak_trace_start_ex(pak, 'detail', level=PAK_TRACE_LEVEL_FINE, ierror=ierror)
    call expect(handle == PAK_NOT_RECORDED, 'a fine region')
    call expect_status(PAK_SUCCESS, 'left out is no error')
    call pak_trace_record(pak, padded('rain'), grid='cells', type=PAK_EVENT_TYPE_GET, &
                          tstart=1.0_c_double, tend=1.25_c_double)
    call pak_declare_coupling(pak, padded('land'), padded('runoff'), 2, padded('sea'), 'inflow')
    call pak_step(pak, padded('2000-01-02T00:00:00'))
    call pak_step(pak)
    call pak_flush_trace(pak, ierror)
    call expect_status(PAK_SUCCESS, 'flush')

    print '(a)', trim(pak_version()), trim(pak_get_config_output_path(pak))
    print '(*(l1))', pak_trace_is_enabled(pak), pak_setup_trace_is_enabled(pak), &
      pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_COARSE), &
      pak_region_trace_is_enabled(pak, PAK_TRACE_LEVEL_FINE), &
      pak_is_filtered(pak, padded('noise')), pak_is_filtered(pak, 'soil'), &
      pak_is_filtered(pak, 'soil', padded('soil_'))
    call pak_report(pak)
  end subroutine

  subroutine control()
    type(pak_timer_info) :: info

    pak = pak_new()
    call pak_add_time(pak, 'kernel', 8.0_c_double)
    call pak_reset(pak, ierror)
    call expect_status(PAK_SUCCESS, 'reset')
    call pak_pause(pak, ierror)
    call expect_status(PAK_SUCCESS, 'pause')
    call pak_add_time(pak, 'kernel', 4.0_c_double)
    call pak_resume(pak, ierror)
    call expect_status(PAK_SUCCESS, 'resume')
    call pak_add_time(pak, padded('kernel'), 0.25_c_double)
    call pak_add_time(pak, 'kernel', 1.5_c_double)
    call pak_add_time(pak, 'kernel', -1.0_c_double, ierror)
    call expect_status(PAK_ERR_ARGUMENT, 'a negative time')
    call pak_query(pak, 'none', info, ierror)
    call expect_status(PAK_NOT_RECORDED, 'an unknown timer')
    call pak_query(pak, padded('kernel'), info)
    print '(i0, 4(1x, f4.2), 2(1x, i0))', info
  end subroutine

  subroutine no_pak()
    call time('before')
    pak = pak_default()
    call expect(.not. c_associated(pak%ptr), 'no default yet')
    pak = pak_new()
    call pak_delete(pak)
    call time('after')
    call expect(pak_register(pak, 'after') == PAK_NOT_RECORDED, 'register')
    call expect(pak_get_config_output_path(pak) == '', 'path')
    call pak_report(pak, 'report.txt', ierror=ierror)
    call expect_status(PAK_SUCCESS, 'report')
  end subroutine

  subroutine errors()
    integer :: code

    pak = pak_new()
    call pak_start(pak, 7, ierror)
    call expect_status(PAK_ERR_TIMER_INDEX, 'start')
    call pak_end(pak, 'never begun', ierror)
    call expect_status(PAK_ERR_NOT_RUNNING, 'end')
    call pak_end(pak, 'never begun')
    call pak_trace_stop(pak, 12345, ierror)
    call expect_status(PAK_ERR_HANDLE, 'trace_stop')
    call pak_report_with(pak, repeat('flat,', 1000), ierror=ierror)
    call expect_status(PAK_ERR_ARGUMENT, 'options')
    do code = PAK_ERR_TOO_MANY_KEYS, PAK_SUCCESS
      call expect(len_trim(pak_strerror(code)) < len(pak_strerror(code)), 'a cut description')
    end do
    print '(a)', trim(pak_strerror(PAK_ERR_HANDLE))
  end subroutine

  subroutine long_names()
    character(len=3*PAK_MAX_NAME_BYTES) :: name
    integer :: extra, status, idx

    pak = pak_new()
    do extra = 0, 2
      name = repeat('n', PAK_MAX_NAME_BYTES + extra**12)
      status = merge(PAK_SUCCESS, PAK_ERR_NAME_TOO_LONG, extra == 0)
      idx = pak_register(pak, name, ierror)
      call expect_status(status, 'register')
      call pak_begin(pak, name, ierror)
      call expect_status(status, 'begin')
      call pak_end(pak, name, ierror)
      call expect_status(status, 'end')
      call pak_set_metadata(pak, name, 'value', ierror)
      call expect_status(status, 'key')
      call pak_set_metadata(pak, 'key', name, ierror)
      call expect_status(status, 'value')
      call pak_step(pak, name, ierror)
      call expect_status(status, 'step')
      idx = pak_trace_start_ex(pak, name, ierror=ierror)
      call expect_status(status, 'field')
      if (idx >= 0) call pak_trace_stop(pak, idx)
      call pak_trace_record(pak, 'f', grid=name, tstart=0.0_c_double, tend=1.0_c_double, &
                            ierror=ierror)
      call expect_status(status, 'grid')
      call pak_declare_coupling(pak, 'a', 'f', 0, 'b', name, ierror)
      call expect_status(status, 'coupling')
    end do
    call time('')
    call time('   ')
    call pak_report(pak)
  end subroutine

  subroutine paddings()
    character(len=40) :: name
    integer :: letters, blanks

    pak = pak_new()
    do letters = 0, 20
      name = repeat('!', letters)
      do blanks = 0, 20
        call time(name(:letters + blanks))
      end do
    end do
    call time(padded('a                 b'))
    call pak_report(pak)
  end subroutine

  subroutine repeatable_calls()
    integer :: idx

    idx = pak_register(pak, padded('by index'))
    call pak_start(pak, idx)
    call pak_stop(pak, idx, ierror)
    call pak_begin(pak_default(), padded('by name'))
    call pak_end(pak, 'by name', ierror)
    call pak_trace_stop(pak, pak_trace_start_setup(pak, padded('init'), PAK_EVENT_TYPE_INIT))
    call pak_trace_stop(pak, pak_trace_start_ex(pak, padded('f'), padded('c'), padded('g'), &
                                                PAK_EVENT_TYPE_PUT, 0, padded('2000-01-01')))
    call pak_trace_record(pak, padded('f'), tstart=0.0_c_double, tend=1.0_c_double)
    call pak_set_component(pak, padded('c'), 0, 1)
    call pak_set_metadata(pak, padded('key'), padded('value'))
    call pak_declare_coupling(pak, 'c', padded('f'), 0, 'd', padded('h'))
    call pak_step(pak, padded('2000-01-01'))
    call expect(.not. pak_is_filtered(pak, padded('f')), 'filter')
    call expect(pak_strerror(ierror) /= pak_version(), 'texts')
    call expect(pak_get_config_output_path(pak) == '', 'path')
  end subroutine

  ! The first round allocates for each new name, which shows that the counter works.
  subroutine allocations()
    integer :: counts(3), round

    pak = pak_new()
    counts(1) = allocations_so_far()
    call repeatable_calls()
    call repeatable_calls()
    counts(2) = allocations_so_far()
    do round = 1, 1000
      call repeatable_calls()
    end do
    counts(3) = allocations_so_far()
    print *, counts(2) - counts(1), counts(3) - counts(2)
  end subroutine

  subroutine threads()
    character(len=32) :: name
    integer :: worker, round

    pak = pak_new(capacity=60000)
    !$omp parallel do num_threads(4) schedule(static, 1) private(name, round)
    do worker = 1, 4
      name = repeat(achar(iachar('a') + worker - 1), 5*worker)
      do round = 1, 5000
        call pak_begin(pak, name)
        call pak_trace_stop(pak, pak_trace_start_ex(pak, name, grid=name, datetime=name))
        call pak_stop(pak, pak_register(pak, name))
      end do
    end do
    call pak_report(pak)
  end subroutine

  subroutine outside_mpi()
    pak = pak_new(MPI_COMM_WORLD)
    call time('before')
    call pak_report(pak)
    call pak_delete(pak)
    call MPI_Init(ierror)
    call MPI_Finalize(ierror)
    pak = pak_new(MPI_COMM_WORLD, 16)
    call time('after')
    call pak_report(pak)
  end subroutine

  ! Each rank names a file of its own, to show which ranks write.
  subroutine split_world()
    integer :: rank, part

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
    call MPI_Comm_split(MPI_COMM_WORLD, rank/2, rank, part, ierror)
    pak = pak_new(part)
    call time('work')
    call pak_report_with(pak, 'json', 'report'//achar(iachar('0') + rank))
    call MPI_Finalize(ierror)
  end subroutine

  subroutine report_in_order()
    pak = pak_new()
    call time('work')
    print '(a)', 'before'
    call pak_report(pak)
    print '(a)', 'between'
    call pak_report_with(pak, padded('flat,csv'))
    print '(a)', 'after'
  end subroutine

  subroutine report_to_file()
    pak = pak_new()
    call time('work')
    call pak_report(pak, argument)
    call pak_report(pak, file=argument, append=.true., ierror=ierror)
    print '(i0)', ierror
  end subroutine

  subroutine report_to_unit()
    integer :: log

    pak = pak_new()
    call time('work')
    open (newunit=log, file='model.log')
    write (log, '(a)') 'before'
    call pak_report_with(pak, 'json', file='report.json', unit=log, ierror=ierror)
    call expect_status(PAK_SUCCESS, 'an open unit')
    write (log, '(a)') 'after'
    close (log)
    call pak_report(pak, unit=77, ierror=ierror)
    call expect_status(PAK_ERR_IO, 'a closed unit')
  end subroutine

end program
