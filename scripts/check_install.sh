#!/usr/bin/env bash
# Install from a wheel and from a git URL into new environments outside the checkout, and run every main command.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "$checkout" source
(cd source && PATH="$(dirname "$python"):$PATH" PYTHONPATH=src kedro package >/dev/null)
cp source/dist/*.whl source/src/pairsift/samples/*.csv source/constraints.txt .
rm -rf source

for package in "$scratch"/*.whl "git+file://$checkout"; do
  "$python" -m venv environment
  environment/bin/pip install --quiet --no-compile --constraint constraints.txt "$package"
  environment/bin/pairsift train requirement_pairs.csv --task conflicts --out out/train
  environment/bin/pairsift predict out/train/model requirement_pairs.csv --out out/labels.csv
  environment/bin/pairsift stories reviews.csv --out out/stories
  environment/bin/pairsift conflicts requirements.csv --out out/conflicts
  environment/bin/pairsift duplicates tracker.csv --out out/duplicates
  for result in train/metrics.json labels.csv stories/stories.csv conflicts/pairs.csv duplicates/pairs.csv; do
    test "$(wc -l < "out/$result")" -gt 1
  done
  rm -rf environment out
  echo "Works: $package"
done
