#!/bin/sh
# The image's content: the language data in $SENSEBRIDGE_CACHE, and in FOLDER what serving needs.
# From the repository's root: deploy/build.sh FOLDER [deep]
set -eu
venv=$1 extra=${2:-} whole=$(mktemp -d)
trap 'rm -rf "$whole"' EXIT
export PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# WordLlama has no wheel for Arm. Only its table is read, which is the same in every wheel.
add_wordllama() {
    "$whole/bin/pip" install --no-compile --no-deps --platform manylinux2014_x86_64 \
        -c requirements.lock --target "$(echo "$1"/lib/python*/site-packages)" wordllama
    rm -r "$1"/lib/python*/site-packages/wordllama/algorithms
}

python -m venv "$whole"
add_wordllama "$whole"
"$whole/bin/pip" install --no-compile -c requirements.lock ".${extra:+[$extra]}"
"$whole/bin/sensebridge" setup ${extra:+"--$extra"}
rm -r "${SENSEBRIDGE_CACHE:?}"/corpora-*

python -m venv --without-pip "$venv"
add_wordllama "$venv"
pip() { "$whole/bin/pip" --python "$venv/bin/python" "$@"; }
pip install --no-compile -c requirements.lock -r deploy/serving.txt ${extra:+onnxruntime}
pip install --no-compile --no-deps .
# These serve only to download and to build.
pip uninstall --yes huggingface-hub hf-xet setuptools
cd "$venv"/lib/python*/site-packages
find . -type d -name tests -prune -exec rm -r {} +
find . -type f \( -name '*.c' -o -name '*.cpp' -o -name '*.pyx' -o -name '*.pyi' \) -delete
# NumPy's libraries have been patched after linking, and stripping such files can break them.
find . -name '*.so' ! -path './numpy*' ! -path '*.libs/*' -exec strip --strip-unneeded {} +
"$venv/bin/python" -m compileall -q -j0 .
