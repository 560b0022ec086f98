"""The rule for one family's CPU kernels."""

load("//tools/build:rules.bzl", "taper_kernel_library")

def family_kernels(name, srcs = [], deps = [], **kwargs):
    """The kernels that aten/schema declares for the family that this package is named after.

    Args:
      name: Always "kernels".
      srcs: Their definitions, and the headers that only they use.
      deps: What they need beyond the loops.
      **kwargs: Passed to cc_library.
    """
    generated = "//aten/generated:" + native.package_name().rpartition("/")[2]
    taper_kernel_library(
        name = name,
        srcs = srcs + [generated + "_dispatch.cpp", generated + "_simd.h"],
        # Highway compiles a source once per SIMD target, by including it.
        textual_hdrs = [src for src in srcs if src.endswith(".cpp")],
        hdrs = [generated + "_kernels.h"],
        visibility = ["//aten:__subpackages__"],
        deps = deps + ["//aten/cpu/loop"],
        **kwargs
    )
