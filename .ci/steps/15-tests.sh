# shellcheck shell=bash
# The README's test command. Later steps use the environments that it leaves.
./test
