snapshot:
  files: {extension.md: {bytes: 10}}
examples:
  - name: each at its bound
    expect: pass
    answers: [0, 2.5, 3, -4, 7, 7, "2026-05-01T00:00:00Z", "2026-01-14T23:59:59Z", "2026-04-14T23:59:59Z"]
  - name: each just past it
    expect: fail
    answers: [1, 2.6, 4, -5, 7, 8, "2026-04-30T23:59:59Z", "2026-01-15T00:00:00Z", "2026-04-15T00:00:00Z"]
  - name: an extension with no document
    expect: fail
    answers: [0, 1, 3, -4, 7, 7, "2026-05-01T00:00:00Z", "2026-01-14T23:59:59Z", "2026-01-14T23:59:59Z"]
    change: {files: {extension.md: {bytes: null, missing: true}}}
  - name: two numbers that may differ in digits that were not kept
    expect: unknown
    answers: [0, 2.5, 3, -4, 9007199254740992, 9007199254740992, "2026-05-01T00:00:00Z", "2026-01-14T23:59:59Z", "2026-04-14T23:59:59Z"]
  - name: no query ran
    expect: unknown
    answers: [null, null, null, null, 7, null, null, null, null]
