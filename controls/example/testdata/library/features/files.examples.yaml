snapshot:
  files: {app.ts: {matches: {emit: {count: 1}, write: {count: 0}}}}
examples:
  - {name: as wanted, expect: pass}
  - name: the reverse
    expect: fail
    change: {files: {app.ts: {matches: {emit: {count: 0}, write: {count: 2, line: 7}}}}}
  - name: missing
    expect: unknown
    change: {files: {app.ts: {missing: true, problem: {cause: no such file, remedy: Correct the path.}}}}
