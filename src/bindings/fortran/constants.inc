! The constants of pak.h, which explains them. A test keeps the two equal.

integer(c_int), parameter, public :: PAK_API_VERSION = 2

integer(c_int), parameter, public :: PAK_EVENT_TYPE_INIT = 0
integer(c_int), parameter, public :: PAK_EVENT_TYPE_DEF_COMP = 1
integer(c_int), parameter, public :: PAK_EVENT_TYPE_SYNC_DEF = 2
integer(c_int), parameter, public :: PAK_EVENT_TYPE_ENDDEF = 3
integer(c_int), parameter, public :: PAK_EVENT_TYPE_FINALIZE = 4
integer(c_int), parameter, public :: PAK_EVENT_TYPE_GET = 5
integer(c_int), parameter, public :: PAK_EVENT_TYPE_AGET = 6
integer(c_int), parameter, public :: PAK_EVENT_TYPE_PUT = 7
integer(c_int), parameter, public :: PAK_EVENT_TYPE_REGION = 8
integer(c_int), parameter, public :: PAK_EVENT_TYPE_UPDATE = 9
integer(c_int), parameter, public :: PAK_EVENT_TYPE_WAIT = 10

integer(c_int), parameter, public :: PAK_TRACE_LEVEL_COARSE = 1
integer(c_int), parameter, public :: PAK_TRACE_LEVEL_MEDIUM = 2
integer(c_int), parameter, public :: PAK_TRACE_LEVEL_FINE = 3

integer(c_int), parameter, public :: PAK_ACTION_NONE = 0
integer(c_int), parameter, public :: PAK_ACTION_REDUCTION = 1
integer(c_int), parameter, public :: PAK_ACTION_COUPLING = 2
integer(c_int), parameter, public :: PAK_ACTION_GET_FOR_RESTART = 4
integer(c_int), parameter, public :: PAK_ACTION_PUT_FOR_RESTART = 5
integer(c_int), parameter, public :: PAK_ACTION_OUT_OF_BOUND = 8

integer(c_int), parameter, public :: PAK_SUCCESS = 0
integer(c_int), parameter, public :: PAK_NOT_RECORDED = -1
integer(c_int), parameter, public :: PAK_ERR_ARGUMENT = -2
integer(c_int), parameter, public :: PAK_ERR_TIMER_INDEX = -3
integer(c_int), parameter, public :: PAK_ERR_NOT_RUNNING = -4
integer(c_int), parameter, public :: PAK_ERR_HANDLE = -5
integer(c_int), parameter, public :: PAK_ERR_NAME_TOO_LONG = -6
integer(c_int), parameter, public :: PAK_ERR_TOO_MANY_NAMES = -7
integer(c_int), parameter, public :: PAK_ERR_TOO_MANY_OPEN = -8
integer(c_int), parameter, public :: PAK_ERR_TOO_MANY_PATHS = -9
integer(c_int), parameter, public :: PAK_ERR_NO_MEMORY = -10
integer(c_int), parameter, public :: PAK_ERR_IO = -11
integer(c_int), parameter, public :: PAK_ERR_MPI = -12
integer(c_int), parameter, public :: PAK_ERR_TOO_MANY_KEYS = -13

integer(c_int), parameter, public :: PAK_MAX_NAME_BYTES = 4096
integer(c_int), parameter, public :: PAK_MAX_NAMES = 65536
integer(c_int), parameter, public :: PAK_MAX_OPEN_EVENTS = 4096
integer(c_int), parameter, public :: PAK_MAX_METADATA_KEYS = 256
integer(c_int), parameter, public :: PAK_MAX_CALL_PATHS = 262144
