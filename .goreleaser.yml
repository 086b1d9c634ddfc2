# Builds a release in the layout that provider registries expect. With GPG_FINGERPRINT set, it signs the checksums.
version: 2
project_name: terraform-provider-reconcile

builds:
  - binary: "{{ .ProjectName }}_v{{ .Version }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

checksum:
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

signs:
  - artifacts: checksum
    # The script lets a snapshot be built without a key.
    cmd: scripts/sign.sh
    args: ["${artifact}", "${signature}"]

snapshot:
  # Without a version constraint, `init` passes over a version that has a pre-release suffix.
  version_template: "{{ incpatch .Version }}"

release:
  extra_files: *manifest
