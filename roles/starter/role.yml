# Repository variables:
#   ROLEKIT_URL, ROLEKIT_SHA256  rolekit's linux-amd64 release archive, and its checksum
#   ROLE_IMAGE                   where the default branch is pushed, as REGISTRY/NAME:TAG; unset, nothing is
# Secrets, for a registry other than GitHub's: REGISTRY_USER, REGISTRY_PASSWORD
name: role

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  role:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
      security-events: write
    env:
      GITHUB_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false

      - name: Install rolekit
        env:
          URL: ${{ vars.ROLEKIT_URL }}
          SHA256: ${{ vars.ROLEKIT_SHA256 }}
        run: |
          mkdir "$RUNNER_TEMP/rolekit" && cd "$RUNNER_TEMP/rolekit"
          curl --fail --silent --show-error --location --output archive "${URL:?set the repository variable ROLEKIT_URL}"
          echo "${SHA256:?set the repository variable ROLEKIT_SHA256}  archive" | sha256sum --check --quiet
          tar -xzf archive --strip-components=1
          echo "$PWD" >>"$GITHUB_PATH"

      - name: Verify the role
        run: rolekit verify . --format github --sarif "$RUNNER_TEMP/role.sarif"

      - name: Send the findings to code scanning
        if: ${{ !cancelled() && github.event.repository.visibility == 'public' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/role.sarif

      - name: Build and verify the image
        run: |
          rolekit build . --locked --output "$RUNNER_TEMP/role.oci"
          rolekit verify . --image "$RUNNER_TEMP/role.oci" --format github

      - name: Show what the pull request changes
        if: github.event_name == 'pull_request'
        run: |
          git worktree add --quiet --detach "$RUNNER_TEMP/before" HEAD^1
          if [ -f "$RUNNER_TEMP/before/rolekit.toml" ]; then
            rolekit diff "$RUNNER_TEMP/before" . --run-servers >>"$GITHUB_STEP_SUMMARY"
          fi

      - name: Show what is outdated
        if: github.event_name == 'schedule'
        run: rolekit outdated . | sed 's/^/    /' >>"$GITHUB_STEP_SUMMARY"

      - name: Push and verify the pushed image
        if: github.event_name == 'push' && vars.ROLE_IMAGE != ''
        env:
          IMAGE: ${{ vars.ROLE_IMAGE }}
          USER_NAME: ${{ secrets.REGISTRY_USER || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: |
          printf %s "$PASSWORD" | docker login "${IMAGE%%/*}" --username "$USER_NAME" --password-stdin
          rolekit build . --locked --push "$IMAGE" \
            --annotation "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --annotation "org.opencontainers.image.revision=$GITHUB_SHA"
          rolekit verify . --image "docker://$IMAGE" --format github
