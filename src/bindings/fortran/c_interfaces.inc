! The C functions behind the module: those of pak.h and of glue.h.

interface
  type(c_ptr) function c_strerror(code) bind(c, name='pak_strerror')
    import
    integer(c_int), value :: code
  end function

  type(c_ptr) function c_version() bind(c, name='pak_version')
    import
  end function

  subroutine c_delete(pak) bind(c, name='pak_delete')
    import
    type(c_ptr), value :: pak
  end subroutine

  type(c_ptr) function c_default() bind(c, name='pak_default')
    import
  end function

  integer(c_int) function c_start(pak, idx) bind(c, name='pak_start')
    import
    type(c_ptr), value :: pak
    integer(c_int), value :: idx
  end function

  integer(c_int) function c_stop(pak, idx) bind(c, name='pak_stop')
    import
    type(c_ptr), value :: pak
    integer(c_int), value :: idx
  end function

  integer(c_int) function c_begin(pak, name, name_length) bind(c, name='pak_fortran_begin')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
  end function

  integer(c_int) function c_end(pak, name, name_length) bind(c, name='pak_fortran_end')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
  end function

  integer(c_int) function c_add_time(pak, name, name_length, seconds) &
      bind(c, name='pak_fortran_add_time')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
    real(c_double), value :: seconds
  end function

  integer(c_int) function c_query(pak, name, name_length, info) bind(c, name='pak_fortran_query')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
    type(pak_timer_info), intent(out) :: info
  end function

  integer(c_int) function c_reset(pak) bind(c, name='pak_reset')
    import
    type(c_ptr), value :: pak
  end function

  integer(c_int) function c_pause(pak) bind(c, name='pak_pause')
    import
    type(c_ptr), value :: pak
  end function

  integer(c_int) function c_resume(pak) bind(c, name='pak_resume')
    import
    type(c_ptr), value :: pak
  end function

  integer(c_int) function c_trace_is_enabled(pak) bind(c, name='pak_trace_is_enabled')
    import
    type(c_ptr), value :: pak
  end function

  integer(c_int) function c_setup_trace_is_enabled(pak) &
      bind(c, name='pak_setup_trace_is_enabled')
    import
    type(c_ptr), value :: pak
  end function

  integer(c_int) function c_region_trace_is_enabled(pak, level) &
      bind(c, name='pak_region_trace_is_enabled')
    import
    type(c_ptr), value :: pak
    integer(c_int), value :: level
  end function

  type(c_ptr) function c_get_config_output_path(pak) bind(c, name='pak_get_config_output_path')
    import
    type(c_ptr), value :: pak
  end function

  integer(c_int) function c_trace_stop(pak, handle) bind(c, name='pak_trace_stop')
    import
    type(c_ptr), value :: pak
    integer(c_int), value :: handle
  end function

  integer(c_int) function c_trace_stop_as(pak, handle, action) bind(c, name='pak_trace_stop_as')
    import
    type(c_ptr), value :: pak
    integer(c_int), value :: handle, action
  end function

  integer(c_int) function c_flush_trace(pak) bind(c, name='pak_flush_trace')
    import
    type(c_ptr), value :: pak
  end function

  type(c_ptr) function c_new(comm, capacity) bind(c, name='pak_fortran_new')
    import
    integer(c_int), intent(in), optional :: comm
    integer(c_int), value :: capacity
  end function

  subroutine c_assign(variable, variable_length, text) bind(c, name='pak_fortran_assign')
    import
    character(kind=c_char), intent(out) :: variable(*)
    integer(c_size_t), value :: variable_length
    type(c_ptr), value :: text
  end subroutine

  subroutine c_set_component(pak, name, name_length, rank, size) &
      bind(c, name='pak_fortran_set_component')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
    integer(c_int), value :: rank, size
  end subroutine

  integer(c_int) function c_set_metadata(pak, key, key_length, value, value_length) &
      bind(c, name='pak_fortran_set_metadata')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: key(*), value(*)
    integer(c_size_t), value :: key_length, value_length
  end function

  integer(c_int) function c_step(pak, datetime, datetime_length) bind(c, name='pak_fortran_step')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in), optional :: datetime(*)
    integer(c_size_t), value :: datetime_length
  end function

  integer(c_int) function c_register(pak, name, name_length) bind(c, name='pak_fortran_register')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
  end function

  integer(c_int) function c_is_filtered(pak, name, name_length, symbol, symbol_length) &
      bind(c, name='pak_fortran_is_filtered')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length, symbol_length
    character(kind=c_char), intent(in), optional :: symbol(*)
  end function

  integer(c_int) function c_trace_start_setup(pak, name, name_length, type) &
      bind(c, name='pak_fortran_trace_start_setup')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: name(*)
    integer(c_size_t), value :: name_length
    integer(c_int), value :: type
  end function

  integer(c_int) function c_trace_start_ex(pak, field, field_length, component, component_length, &
      grid, grid_length, type, put_idx, datetime, datetime_length, action, level) &
      bind(c, name='pak_fortran_trace_start_ex')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: field(*)
    integer(c_size_t), value :: field_length, component_length, grid_length, datetime_length
    character(kind=c_char), intent(in), optional :: component(*), grid(*), datetime(*)
    integer(c_int), value :: type, put_idx, action, level
  end function

  integer(c_int) function c_trace_record(pak, field, field_length, component, component_length, &
      grid, grid_length, type, tstart, tend) bind(c, name='pak_fortran_trace_record')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: field(*)
    integer(c_size_t), value :: field_length, component_length, grid_length
    character(kind=c_char), intent(in), optional :: component(*), grid(*)
    integer(c_int), value :: type
    real(c_double), value :: tstart, tend
  end function

  integer(c_int) function c_declare_coupling(pak, source, source_length, source_field, &
      source_field_length, put_idx, target, target_length, target_field, target_field_length) &
      bind(c, name='pak_fortran_declare_coupling')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in) :: source(*), source_field(*), target(*), target_field(*)
    integer(c_size_t), value :: source_length, source_field_length, target_length, &
        target_field_length
    integer(c_int), value :: put_idx
  end function

  integer(c_int) function c_report(pak, options, options_length, file, file_length, append, unit, &
      write_line) bind(c, name='pak_fortran_report')
    import
    type(c_ptr), value :: pak
    character(kind=c_char), intent(in), optional :: options(*), file(*)
    integer(c_size_t), value :: options_length, file_length
    logical(c_bool), value :: append
    integer(c_int), intent(in), optional :: unit
    type(c_funptr), value :: write_line
  end function
end interface
