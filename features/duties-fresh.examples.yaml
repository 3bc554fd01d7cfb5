snapshot:
  config:
    duties:
      restore-drill: {every: 3mo, source: main, last_done: SELECT max(at) FROM public.drills}
      key-rotation: {every: 1y, done_on: "2025-06-01"}
examples:
  - {name: both in time, expect: pass, answers: ["2026-03-01T00:00:00Z"]}
  - {name: the drill is late, expect: fail, answers: ["2026-02-28T23:00:00Z"]}
  - name: the rotation is late
    expect: fail
    answers: ["2026-03-01T00:00:00Z"]
    change: {config: {duties: {key-rotation: {done_on: "2025-05-31"}}}}
  - name: no record
    expect: unknown
    answers: ["2026-03-01T00:00:00Z"]
    change: {config: {duties: {key-rotation: {done_on: null}}}}
