# shellcheck shell=sh
# Sourced by a test in the build folder: makes lavapipe the only Vulkan driver, or skips the test.

skip() {
    echo "skipped: $*"
    exit 77
}

# find_manifest PATTERN: prints the files that match it where the loader looks.
find_manifest() (
    IFS=:
    for folder in ${XDG_DATA_DIRS:-/usr/local/share:/usr/share}; do
        # shellcheck disable=SC2086
        ls "$folder"/vulkan/$1 2>/dev/null || :
    done
)

grep -q '^#define HAVE_VULKAN' config.h || skip "the Vulkan back end is not in this build"
loader=$(sed -n 's/^#define REAL_VULKAN_LOADER "\(.*\)"/\1/p' config.h)
[ -f "$loader" ] || skip "the Vulkan loader is not installed"
VK_DRIVER_FILES=$(find_manifest 'icd.d/lvp_icd*.json' | paste -s -d : -)
[ -n "$VK_DRIVER_FILES" ] || skip "lavapipe (mesa-vulkan-drivers) is not installed"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export VK_DRIVER_FILES VK_ICD_FILENAMES="$VK_DRIVER_FILES" XDG_CACHE_HOME="$scratch"
export LP_NATIVE_VECTOR_WIDTH="${LP_NATIVE_VECTOR_WIDTH:-256}"
export NODEVICE_SELECT=1 # Mesa's layer would talk to the display server

with_shim() {
    env LD_LIBRARY_PATH="$PWD/tests/vulkan/shim${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$@"
}

# The loader passes over a layer that it cannot load, so silence counts only after the layers have
# caught a planted hazard.
start_validation() {
    [ -n "$(find_manifest explicit_layer.d/VkLayer_khronos_validation.json)" ] ||
        skip "the validation layers (vulkan-validationlayers) are not installed"
    export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
    export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
    if silently with_shim AVD_STANDIN_FAULT=no-barriers tests/vulkan/test_device >"$scratch/hazard" ||
        ! grep -q SYNC-HAZARD "$scratch/hazard"; then
        cat "$scratch/hazard"
        echo "the validation layers did not notice that the barriers were missing"
        exit 1
    fi
}

# silently COMMAND...: fails if the command does, or if the layers say anything.
silently() {
    status=0
    "$@" >"$scratch/output" 2>&1 || status=$?
    cat "$scratch/output"
    if grep -qE 'Validation (Error|Warning|Performance)|VUID-|SYNC-HAZARD' "$scratch/output"; then
        echo "the validation layers were not silent"
        return 1
    fi
    return "$status"
}
