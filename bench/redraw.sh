#!/bin/bash
# What one refresh of the default panel costs to draw, at 1080p and at 4K.
set -eu
echo "CPU time with cold caches: median (10th to 90th percentile)"
for scale in 1 2; do "${BUILD:-build}/bench/tools/redraw" $scale; done
