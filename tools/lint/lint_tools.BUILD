# A template for optional_environment.

exports_files(["include/omp.h"])
