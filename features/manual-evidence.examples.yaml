snapshot:
  config:
    evidence:
      pentest: {file: pentest.pdf, owner: security, date: "2026-01-10", expires: "2026-06-01"}
  files:
    pentest.pdf: {bytes: 120, sha256: 9f86d0}
examples:
  - {name: on its last day, expect: pass}
  - name: expired
    expect: fail
    change: {config: {evidence: {pentest: {expires: "2026-05-31"}}}}
  - name: dated ahead
    expect: fail
    change: {config: {evidence: {pentest: {date: "2026-06-02"}}}}
  - name: an empty file
    expect: fail
    change: {files: {pentest.pdf: {bytes: 0}}}
  - name: unreadable
    expect: unknown
    change: {files: {pentest.pdf: {bytes: null, problem: {cause: permission denied, remedy: Grant it.}}}}
