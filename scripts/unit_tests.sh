# Runs GoogleTest binaries quietly and in parallel. Source this after common.sh.

jobs=$(($(nproc) < 8 ? $(nproc) : 8))

# On lavapipe, nearly all of a GPU case's time goes to compiling its shaders, and each type has its
# own. So the quick run takes two samples, as GoogleTest filters, and `scripts/test --slow` takes all.
#
# With the device's own limits: every CPU case, and the GPU cases of f32, f64 and i32, except the
# longest sweeps over sizes and forms.
quick_cases='-*/gpu_bool:*/gpu_i8:*/gpu_u8:*/gpu_?16:*/gpu_u32:*/gpu_i64:*/gpu_bf16'
quick_cases+=':*.ConvolutionEpilogues/gpu*:*.ConvolutionChannelCounts/gpu*:*.MatmulSizes/gpu*'
# With WebGPU's default limits: two types that it lacks, arrays larger than one binding, and
# kernels that use workgroup memory.
quick_default_cases='*/gpu_f16:*/gpu_u8:*Binding*/gpu*:*.MediumTiles/*:*.Attention/gpu*'
quick_default_cases+=':*.Softmax/gpu*:*.SortsAlongAnyAxis/gpu*:*.CodecMixesKindsOfBrick/*'

# With matrix units: f16 activations, and the products of f16 arrays.
matrix_cases='*.*Half*/gpu*:*.AnOverflow*:*.Matmul/gpu_f16:*.ConvolutionForms/gpu_f16'

# Prints the file of a Vulkan driver that has cooperative matrices, which Debian 12's lavapipe lacks.
driver_with_matrices() {
  local version=26.2
  local folder=$cache/lavapipe-$version
  [ -f "$folder/ready" ] || {
    command -v micromamba >/dev/null &&
      quietly micromamba create -y -p "$folder" -c conda-forge "mesa-lavapipe=$version" &&
      touch "$folder/ready"
  } && echo "$folder"/share/vulkan/icd.d/lvp_icd.*.json
}

# unit_tests TITLE BINARY FILTER: prints one line, and before it the output of each shard that fails
unit_tests() (
  local logs status=0 began=$SECONDS
  local shards=$((4 * jobs - 1)) # odd, so that a shard is not all of one device
  logs=$(mktemp -d)
  trap 'rm -rf "$logs"' EXIT
  seq 0 $((shards - 1)) | GTEST_TOTAL_SHARDS=$shards xargs -P "$jobs" -I{} sh -c \
    'GTEST_SHARD_INDEX={} "$@" >"$0/{}" 2>&1 || { echo "Exit status $?" | cat "$0/{}" -; exit 1; }' \
    "$logs" "$build_folder/bin/$2" --gtest_brief=1 --gtest_filter="$3" || status=1

  local passed verdict=PASSED
  passed=$(awk '/^\[  PASSED  \]/ { total += $4 } END { print total + 0 }' "$logs"/*)
  [ $status = 0 ] && [ "$passed" -gt 0 ] || verdict=FAILED
  echo "[  $verdict  ] $1: $passed passed in $((SECONDS - began)) s"
  [ $verdict = PASSED ]
)
