! The same for pak_mod, with every keyword. Only add to it: see the README.
program interface_fortran
  use, intrinsic :: iso_c_binding, only: c_associated, c_double
  use, intrinsic :: iso_fortran_env, only: error_unit, output_unit
  use mpi
  use pak_mod
  implicit none

  character(len=*), parameter :: date = '2000-02-30T00:00:00'
  type(pak_t) :: pak
  integer :: failures = 0, status, rank

  call pin_constants()
  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  pak = pak_new(comm=MPI_COMM_WORLD, capacity=0)
  call set_up()
  call ask()
  call exchange()
  call finish()
  call pak_delete(pak=pak)
  call MPI_Finalize(status)
  if (failures > 0) error stop 1

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (holds) return
    write (error_unit, '(2a)') 'wrong: ', what
    failures = failures + 1
  end subroutine

  subroutine expect_success(what)
    character(len=*), intent(in) :: what
    call expect(status == PAK_SUCCESS, what)
    status = PAK_NOT_RECORDED
  end subroutine

  subroutine pin_constants()
    call expect(PAK_EVENT_TYPE_INIT == 0, 'PAK_EVENT_TYPE_INIT')
    call expect(PAK_EVENT_TYPE_DEF_COMP == 1, 'PAK_EVENT_TYPE_DEF_COMP')
    call expect(PAK_EVENT_TYPE_SYNC_DEF == 2, 'PAK_EVENT_TYPE_SYNC_DEF')
    call expect(PAK_EVENT_TYPE_ENDDEF == 3, 'PAK_EVENT_TYPE_ENDDEF')
    call expect(PAK_EVENT_TYPE_FINALIZE == 4, 'PAK_EVENT_TYPE_FINALIZE')
    call expect(PAK_EVENT_TYPE_GET == 5, 'PAK_EVENT_TYPE_GET')
    call expect(PAK_EVENT_TYPE_AGET == 6, 'PAK_EVENT_TYPE_AGET')
    call expect(PAK_EVENT_TYPE_PUT == 7, 'PAK_EVENT_TYPE_PUT')
    call expect(PAK_EVENT_TYPE_REGION == 8, 'PAK_EVENT_TYPE_REGION')
    call expect(PAK_EVENT_TYPE_UPDATE == 9, 'PAK_EVENT_TYPE_UPDATE')
    call expect(PAK_EVENT_TYPE_WAIT == 10, 'PAK_EVENT_TYPE_WAIT')
    call expect(PAK_TRACE_LEVEL_COARSE == 1, 'PAK_TRACE_LEVEL_COARSE')
    call expect(PAK_TRACE_LEVEL_MEDIUM == 2, 'PAK_TRACE_LEVEL_MEDIUM')
    call expect(PAK_TRACE_LEVEL_FINE == 3, 'PAK_TRACE_LEVEL_FINE')
    call expect(PAK_ACTION_NONE == 0, 'PAK_ACTION_NONE')
    call expect(PAK_ACTION_REDUCTION == 1, 'PAK_ACTION_REDUCTION')
    call expect(PAK_ACTION_COUPLING == 2, 'PAK_ACTION_COUPLING')
    call expect(PAK_ACTION_GET_FOR_RESTART == 4, 'PAK_ACTION_GET_FOR_RESTART')
    call expect(PAK_ACTION_PUT_FOR_RESTART == 5, 'PAK_ACTION_PUT_FOR_RESTART')
    call expect(PAK_ACTION_OUT_OF_BOUND == 8, 'PAK_ACTION_OUT_OF_BOUND')
    call expect(PAK_SUCCESS == 0, 'PAK_SUCCESS')
    call expect(PAK_NOT_RECORDED == -1, 'PAK_NOT_RECORDED')
    call expect(PAK_ERR_ARGUMENT == -2, 'PAK_ERR_ARGUMENT')
    call expect(PAK_ERR_TIMER_INDEX == -3, 'PAK_ERR_TIMER_INDEX')
    call expect(PAK_ERR_NOT_RUNNING == -4, 'PAK_ERR_NOT_RUNNING')
    call expect(PAK_ERR_HANDLE == -5, 'PAK_ERR_HANDLE')
    call expect(PAK_ERR_NAME_TOO_LONG == -6, 'PAK_ERR_NAME_TOO_LONG')
    call expect(PAK_ERR_TOO_MANY_NAMES == -7, 'PAK_ERR_TOO_MANY_NAMES')
    call expect(PAK_ERR_TOO_MANY_OPEN == -8, 'PAK_ERR_TOO_MANY_OPEN')
    call expect(PAK_ERR_TOO_MANY_PATHS == -9, 'PAK_ERR_TOO_MANY_PATHS')
    call expect(PAK_ERR_NO_MEMORY == -10, 'PAK_ERR_NO_MEMORY')
    call expect(PAK_ERR_IO == -11, 'PAK_ERR_IO')
    call expect(PAK_ERR_MPI == -12, 'PAK_ERR_MPI')
    call expect(PAK_ERR_TOO_MANY_KEYS == -13, 'PAK_ERR_TOO_MANY_KEYS')
    call expect(PAK_API_VERSION >= 1, 'PAK_API_VERSION')
    call expect(PAK_MAX_NAME_BYTES >= 4096, 'PAK_MAX_NAME_BYTES')
    call expect(PAK_MAX_NAMES >= 65536, 'PAK_MAX_NAMES')
    call expect(PAK_MAX_OPEN_EVENTS >= 4096, 'PAK_MAX_OPEN_EVENTS')
    call expect(PAK_MAX_METADATA_KEYS >= 256, 'PAK_MAX_METADATA_KEYS')
    call expect(PAK_MAX_CALL_PATHS >= 262144, 'PAK_MAX_CALL_PATHS')
  end subroutine

  subroutine set_up()
    integer :: init
    call pak_set_component(pak=pak, comp_name='ice', comp_rank=rank, comp_size=2)
    call pak_set_metadata(pak=pak, key='calendar', value='360_day', ierror=status)
    call expect_success('pak_set_metadata')
    call pak_declare_coupling(pak=pak, source_component='ice', source_field='albedo', put_idx=0, &
                              target_component='air', target_field='surface', ierror=status)
    call expect_success('pak_declare_coupling')
    init = pak_trace_start_setup(pak=pak, name='init', type=PAK_EVENT_TYPE_INIT, ierror=status)
    call expect_success('pak_trace_start_setup')
    call pak_trace_stop(pak, init)
  end subroutine

  subroutine ask()
    type(pak_t) :: same
    same = pak_default()
    call expect(c_associated(same%ptr, pak%ptr), 'pak_default')
    call expect(index(pak_version(), '.') > 0, 'pak_version')
    call expect(pak_strerror(code=PAK_ERR_HANDLE) /= pak_strerror(PAK_SUCCESS), 'pak_strerror')
    call expect(pak_trace_is_enabled(pak=pak_t(pak%ptr)), 'pak_trace_is_enabled')
    call expect(pak_setup_trace_is_enabled(pak=pak), 'pak_setup_trace_is_enabled')
    call expect(.not. pak_region_trace_is_enabled(pak=pak, level=PAK_TRACE_LEVEL_FINE), &
                'pak_region_trace_is_enabled')
    call expect(pak_get_config_output_path(pak=pak) == '', 'pak_get_config_output_path')
    call expect(.not. pak_is_filtered(pak=pak, name='step', symbol='step_'), 'pak_is_filtered')
  end subroutine

  subroutine exchange()
    integer :: step, put
    real(c_double) :: start
    step = pak_register(pak=pak, name='step', ierror=status)
    call expect_success('pak_register')
    call pak_start(pak=pak, idx=step, ierror=status)
    call expect_success('pak_start')
    put = pak_trace_start_ex(pak=pak, field='albedo', component='ice', grid='grid', &
                             type=PAK_EVENT_TYPE_PUT, put_idx=0, datetime=date, &
                             action=PAK_ACTION_COUPLING, level=PAK_TRACE_LEVEL_COARSE, &
                             ierror=status)
    call expect_success('pak_trace_start_ex')
    call pak_trace_stop(pak=pak, handle=put, ierror=status)
    call expect_success('pak_trace_stop')
    call pak_stop(pak=pak, idx=step, ierror=status)
    call expect_success('pak_stop')
    start = MPI_Wtime()
    call pak_trace_record(pak=pak, field='wind', component='ice', grid='', &
                          type=PAK_EVENT_TYPE_GET, tstart=start, tend=MPI_Wtime(), ierror=status)
    call expect_success('pak_trace_record')
    call pak_begin(pak=pak, name='drift', ierror=status)
    call expect_success('pak_begin')
    call pak_end(pak=pak, name='drift', ierror=status)
    call expect_success('pak_end')
  end subroutine

  subroutine finish()
    call pak_step(pak=pak, datetime=date, ierror=status)
    call expect_success('pak_step')
    call pak_flush_trace(pak=pak, ierror=status)
    call expect_success('pak_flush_trace')
    call pak_report_with(pak=pak, options='flat,csv', file='flat.csv', append=.true., &
                         ierror=status)
    call expect_success('pak_report_with')
    call pak_report(pak=pak, unit=output_unit, ierror=status)
    call expect_success('pak_report')
  end subroutine

end program
