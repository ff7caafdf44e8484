# shellcheck shell=bash
# Running the suites of a build and counting their tests. Source tests/setup.sh first.

passed=0 failed=0 skipped=0

# The suites run side by side, so BLAS keeps to one thread in each.
export OPENBLAS_NUM_THREADS=1

# run_check_suites BUILD_FOLDER [PATTERN]: runs the C suites whose names match the expression.
# Each runs under the command in the variable `wrapper`, if that is set.
run_check_suites() {
    local logs=$1/test-logs suites suite word counts
    rm -rf "$logs" && mkdir -p "$logs"
    mapfile -t suites < <(find "$1/tests" -type f -executable -regex ".*/${2:-\(test\|replay\)_[^/]*}" | sort)
    if ((${#suites[@]} == 0)); then
        echo "No suites in $1"
        failed=$((failed + 1))
        return
    fi
    # shellcheck disable=SC2016 # The inner shell expands these.
    printf '%s\0' "${suites[@]}" | xargs -0 -P "$(nproc)" -n 1 \
        bash -c '$1 "$2" >"$0/${2##*/}" 2>&1 || echo "exit status $?" >>"$0/${2##*/}"' \
        "$logs" "${wrapper:-}"

    for suite in "${suites[@]##*/}"; do
        read -r word counts <<<"$(grep '^tally ' "$logs/$suite" || echo tally 0 1 0)"
        read -ra counts <<<"$counts"
        if grep -q '^exit status' "$logs/$suite"; then
            cat "$logs/$suite"
            counts[1]=$((counts[1] > 0 ? counts[1] : 1))
        fi
        word=$(sed -n 's/^skipped: //p' "$logs/$suite" | sort -u | paste -sd ';')
        printf '%-28s %4d ok, %d failing%s\n' "$suite" "${counts[0]}" "${counts[1]}" "${word:+ (skipped: $word)}"
        passed=$((passed + counts[0])) failed=$((failed + counts[1])) skipped=$((skipped + counts[2]))
    done
}

# run_without_avx BUILD_FOLDER [PATTERN]: the same on an emulated x86-64 CPU that has no AVX.
# The reference BLAS and LAPACK stand in for OpenBLAS, which OPENBLAS_CORETYPE may tie to the
# kernels of the real CPU.
run_without_avx() {
    local libraries=/usr/lib/x86_64-linux-gnu
    local reference=$libraries/blas/libblas.so.3:$libraries/lapack/liblapack.so.3
    wrapper="qemu-x86_64 -cpu Nehalem -E LD_PRELOAD=$reference" run_check_suites "$@"
}

# run_python_suites BUILD_FOLDER PYTEST_ARGUMENT...
run_python_suites() {
    local log=$1/test-logs/pytest status=0 summary failures
    mkdir -p "$1/test-logs"
    (cd "${project_root:?}" && FACEMETRIC_BUILD=$1 "$(system_python)" -m pytest -q -rfEs "${@:2}") 2>&1 |
        tee "$log" || status=1
    summary=$(tail -n 1 "$log")
    failures=$(($(count_of failed "$summary") + $(count_of error "$summary")))
    passed=$((passed + $(count_of passed "$summary")))
    failed=$((failed + (failures > 0 ? failures : status)))
    skipped=$((skipped + $(count_of skipped "$summary")))
}

# count_of WORD TEXT: the number before the word, or 0.
count_of() {
    if [[ $2 =~ ([0-9]+)\ $1 ]]; then echo "${BASH_REMATCH[1]}"; else echo 0; fi
}

# Ends the output, and fails if any test did.
report_tally() {
    ((skipped == 0)) || echo "$skipped skipped"
    echo "$passed passed, $failed failed"
    ((failed == 0 && passed > 0))
}
