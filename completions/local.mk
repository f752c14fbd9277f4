# Automake installs nothing into a folder whose name is empty.
dist_bashcompletion_DATA = completions/bash/avdenoise
dist_zshcompletion_DATA = completions/zsh/_avdenoise
dist_fishcompletion_DATA = completions/fish/avdenoise.fish

TESTS += tests/cli/usage/test_manual.py
EXTRA_DIST += tests/cli/usage/test_manual.py
