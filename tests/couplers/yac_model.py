"""What yac_model.f90 does, through YAC's Python interface."""

import sys

import numpy
import yac

name, step_length, steps, first_action = sys.argv[1:5]
coupler = yac.YAC()
yac.def_calendar(yac.Calendar.PROLEPTIC_GREGORIAN)
component = coupler.def_comp(name)
grid = yac.Reg2dGrid(name, [0, 0.1], [0, 0.1])
points = grid.def_points(yac.Location.CORNER, [0, 0.1], [0, 0.1])
flux, sst = (yac.Field.create(field, component, points, 1, step_length, yac.TimeUnit.SECOND)
             for field in ("flux_out", "sst_in"))
coupler.enddef()

state, received = numpy.ones((1, 4)), numpy.zeros((1, 4))
for _ in range(int(steps)):
    if not first_action.startswith("get"):
        flux.put(state)
    received, action = sst.get(received)
    if first_action.startswith("get"):
        flux.put(state)
    state = state / 3 + received / 7 + action.value
# One write, or another rank's output could land within the line.
sys.stdout.write(f"result {name} {state.sum().hex()}\n")
