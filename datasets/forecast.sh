# What the `run` scripts of the prediction examples share, besides study.sh. They make small and large
# runs in turns, so that both meet a shared machine under the same load.
REPETITIONS=${REPETITIONS:-6}
source ../study.sh
rm -rf "$results/checked"

# compile_both COMPILER SOURCE: the programs are $results/plain and $results/counting.
compile_both() {
    compile "$1" "$2"
    mv "$results/$1.out" "$results/plain"
    MEDEA_CC=$1 "$medea" cc -O2 -g "$2" -o "$results/counting" -lm
}

# count FOLDER SIZE COMMAND...: records the counting build.
count() {
    "$medea" record --quiet --profile -o "$results/$1" --param n="$2" -- "${@:3}" >/dev/null
}

# clock FOLDER SIZE COMMAND...: records the plain one.
clock() {
    "$medea" record --quiet -o "$results/$1" --param n="$2" -- "${@:3}" >/dev/null
}

# value_of KEY: from the summary of the prediction.
value_of() {
    grep -o "\"$1\":[-+.0-9e]*" "$results/prediction.json" | awk -F : 'NR == 1 { print $2 }'
}

# forecast TARGET: predicts from the measured runs alone.
forecast() {
    "$medea" predict "$results/measured" --at "$1" -o "$results/model.json" --report "$results/report-prediction"
    "$medea" predict "$results/model.json" --at "$1" --json --quiet >"$results/prediction.json"
}

# judge: sets the prediction against the quickest, so least disturbed, run in checked/.
judge() {
    "$medea" import --quiet "$results/checked" >/dev/null 2>&1
    local truth
    truth=$("$medea" sql --csv --quiet 'SELECT min(seconds) FROM runs' | tail -1)
    awk -v truth="$truth" -v counted="$(value_of seconds)" -v plain="$(value_of times_only)" 'BEGIN {
        printf "\nmeasured at the target: %.3f s\n", truth
        printf "with the counts:        %.3f s, error %+.1f%%\n", counted, 100 * (counted / truth - 1)
        printf "without them:           %.3f s, error %+.1f%%\n", plain, 100 * (plain / truth - 1) }'
}
