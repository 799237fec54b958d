version: "2"

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gochecknoglobals
    - gocritic
    - gosec
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      # The table in docs/architecture.md.
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          deny:
            - { pkg: rolekit/roles }
            - { pkg: rolekit/guidance }
            - { pkg: rolekit/provision }
            - { pkg: rolekit/images }
            - { pkg: rolekit/indexer }
        roles:
          files: ["${base-path}/roles/**"]
          deny:
            - { pkg: rolekit/guidance }
            - { pkg: rolekit/provision }
            - { pkg: rolekit/images }
            - { pkg: rolekit/indexer }
        guidance:
          files: ["${base-path}/guidance/**"]
          deny:
            - { pkg: rolekit/provision }
            - { pkg: rolekit/images }
            - { pkg: rolekit/indexer }
        provision:
          files: ["${base-path}/provision/**"]
          deny:
            - { pkg: rolekit/images }
            - { pkg: rolekit/indexer }
        images:
          files: ["${base-path}/images/**"]
          deny:
            - { pkg: rolekit/guidance }
            - { pkg: rolekit/indexer }
        indexer:
          files: ["${base-path}/indexer/**"]
          deny:
            - { pkg: rolekit/roles }
            - { pkg: rolekit/guidance }
            - { pkg: rolekit/provision }
            - { pkg: rolekit/images }
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gosec:
      excludes:
        # Opening, running and fetching what the user names is these programs' job.
        - G204
        - G304
        - G702
        - G703
        - G704
        # Images and tools are for every uid; the files that are private get their mode by name.
        - G301
        - G302
        - G306
        # Sizes, modes and descriptors are bounded where they are read.
        - G115
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
