# What the `run` script of each case study shares. It is sourced in the study's folder.
# The first argument is where results go; $MEDEA names the program if it is not this tree's.
set -euo pipefail
root=$(cd ../.. && pwd)
medea=${MEDEA:-$root/.build/release/medea}
results=${1:-$root/.build/studies/$(basename "$PWD")}
[[ $results = /* ]] || results=$OLDPWD/$results
repetitions=${REPETITIONS:-10}
[ -x "$medea" ] || [ -n "${MEDEA:-}" ] || "$root/dev" build
export MEDEA_DB=$results/runs.db
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# Only what an earlier run of the study left is removed.
mkdir -p "$results"
rm -rf "$MEDEA_DB" "$results"/{measured,simulated,report-*}

# compile COMPILER SOURCE: the program is $results/COMPILER.out.
compile() {
    if ! command -v "$1" >/dev/null; then
        echo "$1 is missing. On Debian, install libopenmpi-dev and libsimgrid-dev." >&2
        exit 1
    fi
    "$1" -O2 -g -I "$root/record/include" "$2" -o "$results/$1.out" -lm
}

# measure FOLDER TRANSPORT RANKS ARGUMENT...: records a real run over `memory` or `tcp`.
# The programs mark their own regions, whose visits sampling would cut up.
measure() {
    local transport=(--mca btl self,vader)
    [ "$2" = memory ] || transport=(--mca btl self,tcp --mca btl_tcp_if_include lo)
    mkdir -p "$(dirname "$results/measured/$1")"
    "$medea" record --quiet --sample 0 -o "$results/measured/$1" -- mpirun -n "$3" --oversubscribe \
        --mca pml ob1 "${transport[@]}" "$results/mpicc.out" "${@:4}"
}

# simulate FOLDER NETWORK RANKS ARGUMENT...: runs on the cluster of ../networks/NETWORK.xml, whose
# nodes compute as fast as this machine.
simulate() {
    mkdir -p "$results/simulated/$1"
    smpirun -np "$3" -platform "$root/datasets/networks/$2.xml" \
        -trace -trace-file "$results/simulated/$1/trace.paje" --log=root.thres:error \
        --cfg=smpi/host-speed:1Gf --cfg=tracing/precision:9 --cfg=tracing/smpi/computing:yes \
        --cfg=tracing/smpi/display-sizes:yes --cfg=smpi/coll-selector:ompi \
        "$results/smpicc.out" "${@:4}"
}
