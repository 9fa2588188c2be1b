shoal_layer(cpu USES runtime LINKS hwy::hwy)

# Integers wrap, as they do on a GPU.
target_compile_options(shoal_cpu PRIVATE -fwrapv -fno-math-errno)
