"""Builds the mock driver and the listing, and runs a command with them."""
import collections
import os
import subprocess
import tempfile
from pathlib import Path

from . import cubin
from .tools import TOP, cached, cuda_headers, cuobjdump, note, nvcc, output_of, stop

ARCHITECTURES = [86, 90]
CXX = os.environ.get("CXX", "c++")
FLAGS = ["-std=c++20", "-O3", "-march=native", "-fPIC", "-fwrapv", "-fno-strict-aliasing",
         "-frounding-math", "-ffp-contract=off", "-fno-semantic-interposition"]

Result = collections.namedtuple("Result", "status failures counts")


def find_fatbin(build):
    path = Path(build, "backends/cuda/kernels.fatbin").resolve()
    if not path.exists():
        stop(f"there is no fatbin in {build}: it takes a build with nvcc")
    return path


def assemble(ptx, arch):
    """The fatbin that a driver would make of this PTX."""
    def build(folder):
        folder.mkdir()
        output_of(nvcc(), "-fatbin", f"-arch=sm_{arch}", ptx, "-o", folder / "kernels.fatbin")

    return cached("ptx", [ptx, arch, output_of(nvcc(), "--version")], build) / "kernels.fatbin"


def mock_folder():
    def build(folder):
        note("building the mock driver, once")
        folder.mkdir()
        output_of(CXX, *FLAGS, "-shared", "-I", cuda_headers(), "-Wl,-soname,libcuda.so.1",
                  *sorted(TOP.glob("mock/*.cpp")), "-o", folder / "libcuda.so.1")

    target = output_of(CXX, *FLAGS, "-E", "-dM", "-x", "c++", "-")
    return cached("mock", [*sorted(TOP.glob("mock/*")), cuda_headers() / "cuda.h", FLAGS,
                           sorted(target.splitlines())], build)


def listing_file(fatbin, arch):
    def build(folder):
        folder.mkdir()
        with tempfile.TemporaryDirectory() as work:
            cuobjdump("-xelf", "all", fatbin, cwd=work)
            cubins = list(Path(work).glob(f"*.sm_{arch}.cubin"))
            if not cubins:
                stop(f"{fatbin} has no code for sm_{arch}")
            text = cubin.listing(cubins[0].read_bytes(), cuobjdump("-sass", cubins[0]), arch)
        (folder / "listing").write_text(text)

    return cached("listing", [fatbin, arch, Path(cubin.__file__)], build) / "listing"


def read_counts(text):
    """Sums the lines of all processes, by kernel."""
    counts = collections.defaultdict(collections.Counter)
    for name, *fields in map(str.split, text.splitlines()):
        own = counts[name.removeprefix("avd_")]
        for key, value in (field.split("=") for field in fields):
            own[key] = max(own[key], int(value)) if key == "longest" else own[key] + int(value)
    return counts


def run(fatbin, arch, command, replaces=False):
    """The program has to load this very fatbin, unless that `replaces` its kernels."""
    libraries = [str(mock_folder()), os.environ.get("LD_LIBRARY_PATH")]
    with tempfile.TemporaryDirectory() as results:
        environment = {
            **os.environ,
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries)),
            "AVDENOISE_CACHE": "off",  # nothing learnt of this device may be kept
            "EMULATE_ARCH": str(arch),
            "EMULATE_FATBIN": os.devnull if replaces else str(fatbin),
            "EMULATE_LISTING": str(listing_file(fatbin, arch)),
            "EMULATE_RESULTS": results,
        }
        failures, counts = Path(results, "failures"), Path(results, "counts")
        failures.touch()
        counts.touch()
        try:
            status = subprocess.call([str(word) for word in command], env=environment)
        except OSError as error:
            stop(f"cannot run {command[0]}: {error.strerror}")
        return Result(status if status >= 0 else 128 - status, failures.read_text().rstrip(),
                      read_counts(counts.read_text()))


def run_checked(fatbin, arch, command, replaces=False):
    """Also fails if the command hides a failure, say by going on with the CPU."""
    result = run(fatbin, arch, command, replaces)
    if result.failures:
        stop(f"FAILED on sm_{arch}: {result.failures}")
    if not result.status and not result.counts:
        stop("FAILED: the command launched no kernel")
    return result


def by_work(counts):
    """(name, counts) for each kernel, the busiest first, and then the total."""
    kernels = sorted(counts.items(), key=lambda item: -item[1]["instructions"])
    total = sum(counts.values(), collections.Counter())
    total["longest"] = max((own["longest"] for own in counts.values()), default=0)
    return kernels + [("total", total)]


def active_lanes(own):
    return f"{own['lanes'] / max(own['instructions'], 1):.1f}"
