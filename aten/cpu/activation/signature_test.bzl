"""Runs signature_test.sh with the compiler and the headers that a kernel's source needs."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

def _signature_test_impl(ctx):
    files = [ctx.file._script, ctx.executable._generator, ctx.file.schema, ctx.file.kernel]
    ctx.actions.write(
        ctx.outputs.executable,
        "#!/usr/bin/env bash\nexec bash {} '{}'\n".format(
            " ".join([file.short_path for file in files]),
            find_cpp_toolchain(ctx).compiler_executable,
        ),
        is_executable = True,
    )
    headers = [dep[CcInfo].compilation_context.headers for dep in ctx.attr.deps]
    return [DefaultInfo(runfiles = ctx.runfiles(files, depset(transitive = headers)))]

signature_test = rule(
    implementation = _signature_test_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo], doc = "The libraries that the kernel includes."),
        "kernel": attr.label(mandatory = True, allow_single_file = [".cpp"]),
        "schema": attr.label(mandatory = True, allow_single_file = [".ops"]),
        "_generator": attr.label(default = "//aten/codegen:generate", executable = True, cfg = "exec"),
        "_script": attr.label(default = ":signature_test.sh", allow_single_file = True),
    },
    test = True,
    toolchains = use_cpp_toolchain(),
)
