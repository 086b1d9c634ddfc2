version: "2"

run:
  timeout: 15m
  build-tags: [soak]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [terraform-provider-reconcile]

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - gocognit
    - gocritic
    - godox
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    # Imports run one way: provider -> drivers -> connections -> engine -> retry.
    depguard:
      rules:
        everywhere:
          deny:
            - {pkg: github.com/hashicorp/terraform-plugin-sdk, desc: use terraform-plugin-framework and terraform-plugin-testing}
        product:
          files: ["!$test", "!**/internal/testing/**"]
          deny:
            - {pkg: terraform-provider-reconcile/internal/testing, desc: test scaffolding is never linked into the provider}
            - {pkg: github.com/hashicorp/terraform-plugin-testing, desc: the provider has no code path for tests}
            - {pkg: testing$, desc: the provider has no code path for tests}
        engine:
          files: ["**/internal/engine/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x/sync
            - terraform-provider-reconcile/internal/diff
            - terraform-provider-reconcile/internal/ledger
            - terraform-provider-reconcile/internal/mark
            - terraform-provider-reconcile/internal/retry
            - terraform-provider-reconcile/internal/syncmap
        retry:
          files: ["**/internal/retry/*.go", "**/internal/diff/*.go", "**/internal/ledger/*.go", "**/internal/mark/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd]
        leaves:
          files: ["**/internal/transport/*.go", "**/internal/redact/*.go", "!$test"]
          list-mode: strict
          allow:
            - $gostd
            - golang.org/x
            - github.com/hashicorp/terraform-plugin-log
            - terraform-provider-reconcile/internal/retry
            - terraform-provider-reconcile/internal/redact
        backends:
          files: ["**/internal/azure/**", "**/internal/openstack/**", "**/internal/kube/**", "!$test"]
          deny:
            - {pkg: terraform-provider-reconcile/internal/provider, desc: drivers and connections know nothing of Terraform}
            - {pkg: github.com/hashicorp/terraform-plugin-framework, desc: drivers and connections know nothing of Terraform}
            - {pkg: github.com/hashicorp/terraform-plugin-go, desc: drivers and connections know nothing of Terraform}
        connections:
          files: ["**/internal/azure/*.go", "**/internal/openstack/*.go", "**/internal/kube/*.go", "!$test"]
          deny:
            - {pkg: terraform-provider-reconcile/internal/azure, desc: a connection imports no driver and no other connection}
            - {pkg: terraform-provider-reconcile/internal/openstack, desc: a connection imports no driver and no other connection}
            - {pkg: terraform-provider-reconcile/internal/kube, desc: a connection imports no driver and no other connection}
        sandbox:
          files: ["**/internal/testing/sandbox/**", "!$test"]
          list-mode: lax
          allow: [terraform-provider-reconcile/internal/testing/sandbox]
          deny:
            - {pkg: terraform-provider-reconcile/internal, desc: a backend that shared code with the provider would share its mistakes}
    errcheck:
      exclude-functions:
        - (io.ReadCloser).Close
        - (*os.File).Close
        - (net.Listener).Close
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
        - G104 # errcheck's job
        - G304 # files that the user names are meant to be read
        - G404 # jitter and seeded tests; secrets come from crypto/rand
    govet:
      enable: [nilness, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: blank-imports
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-declaration
        - name: var-naming

  exclusions:
    rules:
      # Tests and the sandbox exist to run programs, write executables and hold made-up credentials.
      - path: (_test\.go|internal/testing/.*)$
        linters: [gosec]
        text: "G(101|115|117|122|204|302|306|602|70[0-9]):"
