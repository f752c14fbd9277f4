# shellcheck shell=bash
# Shared by the CI scripts: runs steps, goes on after a failure, and counts the results.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
top=$PWD
jobs=$(nproc)
passed=0 failed=0 skipped=0
failures=()
one_arch_each=(--with-cuda-archs=90 --with-rocm-archs=gfx1030)
# shellcheck disable=SC2034
sanitizers='CFLAGS=-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'

export LSAN_OPTIONS="suppressions=$top/tests/leaks.supp:print_suppressions=0"
export UBSAN_OPTIONS=print_stacktrace=1
export AVD_TEST_FILES=$top/build/test-files # made once for all builds
export VERBOSE=1 # Automake then prints the logs of failed tests

# step NAME COMMAND...: counts as one test.
step() {
    local name=$1 start=$SECONDS
    shift
    echo "== $name"
    if "$@"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        failures+=("$name")
    fi
    echo "== $name took $((SECONDS - start)) s"
}

skip() {
    echo "== $1: skipped, $2"
    skipped=$((skipped + 1))
}

count_results() {
    find "$1" -name '*.trs' -exec cat {} + | grep -cE "^:test-result: ($2)"
}

# suite NAME FOLDER COMMAND...: a step that runs `make check` in FOLDER, whose tests count too.
suite() {
    local name=$1 folder=$2
    shift 2
    mkdir -p "$folder"
    find "$folder" -name '*.trs' -delete
    step "$name" "$@"
    passed=$((passed + $(count_results "$folder" 'PASS|XFAIL')))
    failed=$((failed + $(count_results "$folder" 'FAIL|XPASS|ERROR')))
    skipped=$((skipped + $(count_results "$folder" SKIP)))
}

# build FOLDER TARGET CONFIGURE_ARGUMENT...: with warnings as errors, and few GPU architectures.
build() (
    folder=$1 target=$2
    shift 2
    mkdir -p "$folder" && cd "$folder" &&
        "$top/configure" --quiet --enable-werror "${one_arch_each[@]}" "$@" >/dev/null &&
        make --silent -j "$jobs" "$target"
)

# A machine with nvcc is one for GPU work, and so gets AMD's toolchain too.
NVCC=$(PATH=$PATH:/usr/local/cuda/bin command -v "${NVCC:-nvcc}") && export NVCC
install_hipcc() {
    command -v hipcc >/dev/null || tools/install-packages hipcc libamdhip64-dev rocm-device-libs
}

finish() {
    local name
    for name in "${failures[@]}"; do
        echo "failed: $name"
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
