# docs/install.md says what this makes, and .ci/release-check tries it.
version: 2
project_name: openclaw

before:
  hooks:
    - sh internal/release/notices.sh bin/notices/openclaw.txt openclaw clawctl openclaw-matrix
    - sh internal/release/notices.sh bin/notices/openclaw-whatsapp.txt openclaw-whatsapp

builds:
  - &program
    id: openclaw
    binary: openclaw
    main: ./cmd/openclaw
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=true] # --version prints the tag that Go stamps
    tags: [stdjson, goolm]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, linux_arm_6, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
  - { <<: *program, id: clawctl, binary: clawctl, main: ./cmd/clawctl }
  - { <<: *program, id: matrix, binary: openclaw-matrix, main: ./cmd/openclaw-matrix }
  - { <<: *program, id: whatsapp, binary: openclaw-whatsapp, main: ./cmd/openclaw-whatsapp }

# The WhatsApp plugin is under the GPL as a whole, so it shares no archive or package with the rest.
# The names have no version, so that install.sh needs only a release's address.
archives:
  - id: openclaw
    ids: [openclaw, clawctl, matrix]
    name_template: openclaw_{{ .Os }}_{{ .Arch }}
    format_overrides: &zip [{ goos: windows, formats: [zip] }]
    files: [LICENSE, README.md, docs, { src: bin/notices/openclaw.txt, dst: NOTICES.txt }]
  - id: whatsapp
    ids: [whatsapp]
    name_template: openclaw-whatsapp_{{ .Os }}_{{ .Arch }}
    format_overrides: *zip
    files:
      - { src: cmd/openclaw-whatsapp/COPYING, dst: COPYING }
      - { src: bin/notices/openclaw-whatsapp.txt, dst: NOTICES.txt }

nfpms:
  - id: openclaw
    ids: [openclaw, clawctl, matrix]
    description: Self-hosted assistant that lives in your chat apps
    maintainer: The clawkit authors
    license: MIT
    section: net
    formats: [deb]
    dependencies: [ca-certificates, tzdata]
    suggests: [openclaw-whatsapp]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/openclaw/copyright }
      - { src: bin/notices/openclaw.txt, dst: /usr/share/doc/openclaw/NOTICES.txt }
      - { src: docs, dst: /usr/share/doc/openclaw/docs, type: tree }
  - id: whatsapp
    package_name: openclaw-whatsapp
    ids: [whatsapp]
    description: WhatsApp channel for openclaw
    maintainer: The clawkit authors
    license: GPL-3.0-only
    section: net
    formats: [deb]
    dependencies: [openclaw]
    contents:
      - { src: cmd/openclaw-whatsapp/COPYING, dst: /usr/share/doc/openclaw-whatsapp/copyright }
      - { src: bin/notices/openclaw-whatsapp.txt, dst: /usr/share/doc/openclaw-whatsapp/NOTICES.txt }

source:
  enabled: true
  name_template: openclaw_source

checksum:
  name_template: checksums.txt
  extra_files: [{ glob: install.sh }]

release:
  draft: true
  extra_files: [{ glob: install.sh }]

changelog:
  disable: true
