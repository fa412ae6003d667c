#!/bin/sh
# test_login failed on one commit and was mended on the next: it was broken, not flaky.
expected='test_checkout test_search'
listed=$(python3 flaky.py ci-runs.csv | xargs)
[ "$listed" = "$expected" ] || { echo "listed $listed; expected $expected"; exit 1; }
