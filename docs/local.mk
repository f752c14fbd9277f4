# They keep their folders, so that the links between them work.
nobase_dist_doc_DATA = \
    CONTRIBUTING.md \
    COPYING \
    NEWS \
    README.md \
    docs/architecture.md \
    docs/before-after.jpg \
    docs/filter.md \
    docs/formats.md \
    docs/gpu-internals.md \
    docs/gpu.md \
    docs/grain.md \
    docs/ladder.svg \
    docs/long-jobs.md \
    docs/motion.md \
    docs/nlmeans.md \
    docs/noise.md \
    docs/packaging.md \
    docs/parts.md \
    docs/performance.md \
    docs/repairs.md \
    docs/restored.jpg \
    docs/restoring.md \
    docs/training.md \
    docs/vapoursynth.md \
    kernels/gpu/language.md
