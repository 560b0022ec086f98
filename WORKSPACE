workspace(name = "taper")

load("//:deps.bzl", "taper_deps")

taper_deps()
