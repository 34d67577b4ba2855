name: Pool check

# This event runs the default branch's copy of the workflow, so a pull request cannot alter its
# own check. The pull request is only read, as git objects: never check it out or run it.
on:
  pull_request_target:

permissions:
  contents: read

jobs:
  pool-check:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0

      - name: Install the pinned OME
        run: |
          if ! grep -q '^[^#]' .github/ome.txt; then
            echo "::error::Pin OME in .github/ome.txt, as its comment shows."
            exit 1
          fi
          python3 -m venv "$RUNNER_TEMP/ome"
          "$RUNNER_TEMP/ome/bin/pip" install --quiet --requirement .github/ome.txt

      - name: Check the change
        env:
          GITHUB_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: |
          git fetch --no-tags origin "refs/pull/$NUMBER/head"
          "$RUNNER_TEMP/ome/bin/ome" pool check . --base HEAD --head "$COMMIT" --author "$AUTHOR"
