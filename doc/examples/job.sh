#!/bin/bash
#SBATCH --nodes=64 --time=12:00:00
export YAC_PAK_TRACE=1 YAC_PAK_TRACE_WRITE_MODE=flight
export YAC_PAK_TRACE_DIR=$PWD/pak_trace/$SLURM_JOB_ID

stop_if_hung() {
    local is_hung=0
    trap 'kill $! 2>/dev/null || true; exit $is_hung' TERM
    pak hang --watch --timeout 600 &
    wait $! || [ $? != 1 ] || {
        is_hung=1
        kill "$1"
        sleep 30 &
        wait $! && kill -KILL "$1"
    }
    exit $is_hung
}

# Runs a launcher with a watcher beside it, and explains a failure.
watched() {
    "$@" <&0 &
    local launcher=$! status=0
    stop_if_hung $launcher &
    wait $launcher || status=$?
    kill $! 2>/dev/null || true
    wait $! || [ $? != 1 ] || status=1 # MPICH's mpiexec may answer the kill with 0
    [ $status = 0 ] || pak hang || true
    return $status
}

watched srun --export=ALL ./model
