"""The environment's GCC, binutils and lld as a Bazel C++ toolchain.

TAPER_CC, if set, is the absolute path of a program to run in place of gcc, such as a script that
puts a compiler cache in front of it.
"""

load(":environment.bzl", "find_tool", "run")

_BINUTILS = ["ar", "nm", "objcopy", "objdump", "readelf", "strip"]

def _system_include_directories(ctx, gcc):
    log = run(
        ctx,
        [gcc, "-E", "-v", "-xc++", "-no-canonical-prefixes", "/dev/null"],
        environment = {"LC_ALL": "C"},
    ).stderr
    listing = log.split("#include <...> search starts here:")[1].split("End of search list.")[0]
    return [line.strip() for line in listing.strip().splitlines()]

def _binutils_path(ctx, gcc, name):
    path = run(ctx, [gcc, "-print-prog-name=" + name]).stdout.strip()
    return str(ctx.path(path)) if path.startswith("/") else find_tool(ctx, name)

def _toolchain_repository_impl(ctx):
    gcc = find_tool(ctx, "gcc")
    lld = find_tool(ctx, "ld.lld")
    tool_paths = {name: _binutils_path(ctx, gcc, name) for name in _BINUTILS} | {
        "cpp": find_tool(ctx, "cpp"),
        "gcc": ctx.getenv("TAPER_CC") or gcc,
        "gcov": find_tool(ctx, "gcov"),
        "ld": lld,
        "llvm-cov": "/bin/false",  # Required by the rule, but unused with GCC.
    }
    ctx.template("BUILD.bazel", ctx.attr._template, executable = False, substitutions = {
        "\"%{include_directories}\"": repr(_system_include_directories(ctx, gcc)),
        "\"%{tool_paths}\"": repr(tool_paths),
        "%{cpu}": {"amd64": "k8"}.get(ctx.os.arch, ctx.os.arch),
        "%{lld_directory}": str(ctx.path(lld).dirname),
    })

toolchain_repository = repository_rule(
    implementation = _toolchain_repository_impl,
    attrs = {"_template": attr.label(default = Label(":toolchain.BUILD"))},
)
