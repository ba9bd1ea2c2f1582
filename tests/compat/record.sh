#!/usr/bin/env bash
# Records the runs of one format version with the demo: record.sh BUILD_DIR NEW_DIRECTORY
# It needs Open MPI, and the right to make namespaces. In these the host is "node1" and all paths
# are below /srv, so the files say nothing of the machine.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
    build=$(realpath "${1:?the build directory}")
    mkdir "${2:?a new directory}"
    exec unshare --uts --mount --pid --fork --mount-proc "$0" --inside "$build" "$(realpath "$2")"
fi
build=$2
destination=$3

hostname node1
mount -t tmpfs none /srv
mkdir /srv/bin /srv/lib
cp "$build/tools/pak/pak" "$build/tools/demo/pak-demo" /srv/bin
cp -P "$build"/src/.libs/libpak{,_mpi}.so* /srv/lib
cd /srv

# launch RUN ARGUMENT...: becomes mpiexec
launch() {
    exec env -i PATH=/srv/bin:/usr/bin:/bin HOME=/srv LD_PRELOAD=/srv/lib/libpak.so.0 \
        YAC_PAK_TRACE=1 YAC_PAK_TRACE_RUN="$1" YAC_PAK_TRACE_WRITE_MODE=live \
        mpiexec --allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 \
        --mca plm_rsh_agent false --mca pml ob1 --mca btl self,vader "${@:2}"
}

# hang RUN SIGNAL ARGUMENT...: the ranks get the signal once they have been stuck for a while.
hang() {
    local ranks
    launch "$1" "${@:3}" --deadlock &
    timeout 120 bin/pak hang --watch --timeout 5 "pak_trace/$1" || (($? == 1))
    mapfile -t ranks < <(sed -n 's/^# pid=//p' "pak_trace/$1"/open_*.csv)
    kill "-$2" "${ranks[@]}"
    wait || true
}

model=(pak-demo --steps 4 --atmosphere-work 1 --ocean-work 1)
(launch finished -n 3 pak run --sync "${model[@]}" --atmosphere-ranks 2)
hang hung KILL -n 3 "${model[@]}" --atmosphere-ranks 2
hang hung-preloaded TERM -n 2 pak run "${model[@]}"

cp -R pak_trace/{finished,hung,hung-preloaded} "$destination"
