"""The C++ rules with Taper's flags. Each takes the arguments of the rule that it wraps."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")

_IS_MAIN_WORKSPACE = not Label("//:BUILD.bazel").workspace_name

_COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    # With --gc-sections, a program keeps only the functions that it can reach.
    "-ffunction-sections",
    "-fdata-sections",
    # -fPIC alone forbids inlining any exported function, in case another library replaces it.
    "-fno-semantic-interposition",
] + (["-Werror"] if _IS_MAIN_WORKSPACE else [])

_LINKOPTS = ["-Wl,--gc-sections", "-Wl,--as-needed"]

def _with_taper_flags(rule, name, copts = [], linkopts = [], prelude = "library_prelude", **kwargs):
    # A source can have one precompiled header, and that of //:torch, which is optimised, holds more.
    deps = kwargs.get("deps", [])
    has_torch_header = type(deps) == "list" and "//:torch" in deps and "-O0" not in copts
    if kwargs.get("srcs") and not has_torch_header:
        copts = copts + ["$(PRELUDE)"]
        kwargs["toolchains"] = [Label(":" + prelude)]
        private_deps = "implementation_deps" if rule == cc_library else "deps"
        kwargs[private_deps] = kwargs.get(private_deps, []) + [Label(":" + prelude)]
    rule(
        name = name,
        copts = _COPTS + copts,
        linkopts = _LINKOPTS + linkopts,
        linkstatic = True,
        **kwargs
    )

def taper_library(name, **kwargs):
    """A static library."""
    _with_taper_flags(cc_library, name, **kwargs)

def taper_kernel_library(name, deps = [], **kwargs):
    """A static library of Highway kernels, compiled for each SIMD target."""
    taper_library(name, deps = deps + [Label("//third_party:highway")], **kwargs)

def taper_binary(name, **kwargs):
    """A program, linked statically against Taper's libraries."""
    _with_taper_flags(cc_binary, name, **kwargs)

def taper_test(name, deps = [], gtest_main = True, **kwargs):
    """A GoogleTest program, with GoogleMock. Each test starts from the seed 0.

    Args:
      name: The target's name.
      deps: Its dependencies, apart from GoogleTest.
      gtest_main: False for a test that defines main itself.
      **kwargs: Passed to cc_test.
    """
    gtest = [Label("@googletest//:gtest"), Label(":seed_each_test")]
    if gtest_main:
        gtest.append(Label("@googletest//:gtest_main"))
    _with_taper_flags(cc_test, name, deps = deps + gtest, prelude = "test_prelude", **kwargs)

# For the target_compatible_with of a test that measures what a sanitizer changes.
NOT_SANITIZED = select({
    Label(":sanitized"): [Label("@platforms//:incompatible")],
    "//conditions:default": [],
})
