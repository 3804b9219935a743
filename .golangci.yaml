version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - ginkgolinter
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        deciding:
          files:
            - "**/internal/intake/**"
            - "**/internal/resolver/**"
            - "**/internal/workload/**"
            - "!$test"
          deny:
            - {pkg: remit.dev/remit/internal/run, desc: deciding and running meet only in the leaves}
            - {pkg: remit.dev/remit/internal/plan, desc: deciding and running meet only in the leaves}
            - {pkg: remit.dev/remit/internal/broker, desc: deciding and running meet only in the leaves}
            - {pkg: remit.dev/remit/internal/adapter, desc: deciding and running meet only in the leaves}
            - {pkg: remit.dev/remit/internal/validation, desc: deciding and running meet only in the leaves}
        running:
          files:
            - "**/internal/run/**"
            - "**/internal/plan/**"
            - "**/internal/broker/**"
            - "**/internal/adapter/**"
            - "**/internal/validation/**"
            - "!$test"
          deny:
            - {pkg: remit.dev/remit/internal/intake, desc: deciding and running meet only in the leaves}
            - {pkg: remit.dev/remit/internal/resolver, desc: deciding and running meet only in the leaves}
            - {pkg: remit.dev/remit/internal/workload, desc: deciding and running meet only in the leaves}
        engine:
          files:
            - "**/internal/intake/**"
            - "**/internal/resolver/**"
            - "**/internal/workload/**"
            - "**/internal/run/**"
            - "**/internal/plan/**"
            - "**/internal/broker/**"
            - "**/internal/adapter/**"
            - "**/internal/validation/**"
            - "**/internal/resolution/**"
            - "**/internal/record/**"
            - "**/internal/expr/**"
            - "**/internal/script/**"
            - "**/internal/model/**"
            - "**/internal/view/**"
            - "**/internal/manifest/**"
            - "**/internal/schema/**"
            - "**/internal/secret/**"
            - "**/internal/suggest/**"
            - "**/internal/search/**"
            - "**/internal/status/**"
            - "**/internal/value/**"
          deny:
            - {pkg: k8s.io/client-go, desc: the engine also runs without a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the engine also runs without a cluster}
        manager:
          files:
            - "**/controllers/**"
            - "**/cmd/manager/**"
          deny:
            - {pkg: remit.dev/remit/internal/adapter, desc: only runners make calls}
            - {pkg: remit.dev/remit/internal/run, desc: only runners make calls}
  exclusions:
    presets:
      - std-error-handling
    rules:
      # Ginkgo and Gomega are made to be dot-imported.
      - path: (_test\.go$|^test/)
        linters: [revive, staticcheck]
        text: should not use dot imports

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [remit.dev/remit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
