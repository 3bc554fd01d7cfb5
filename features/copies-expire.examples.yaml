snapshot:
  config:
    classes: {short: {max_age: 30d}}
    buckets: {lake: {class: short}}
    redis: {cache: {classes: {"session:*": short}}}
  buckets:
    lake: {items: 9, expiry: {short: {items: 9, overdue: {all: 0}, no_clock: 0, future: 0}}}
  redis:
    cache: {items: 5, expiry: {short: {items: 2, overdue: {all: 0}, no_clock: 0, future: 0, matched: {"session:*": 2}}}}
examples:
  - {name: all is young, expect: pass}
  - name: an old version outlives its deleted object
    expect: fail
    change: {buckets: {lake: {expiry: {short: {overdue: {all: 1, old_versions: 1}, oldest: "2026-01-01T00:00:00Z"}}}}}
  - name: a key never expires
    expect: fail
    change: {redis: {cache: {expiry: {short: {no_clock: 1}}}}}
  - name: an index has no clock
    expect: fail
    change: {config: {indexes: {search: {class: short}}}, indexes: {search: {items: 1}}}
  - name: a pattern matches nothing
    expect: unknown
    change: {redis: {cache: {expiry: {short: {items: 0, matched: {"session:*": 0}}}}}}
  - name: a date lies in the future
    expect: unknown
    change: {buckets: {lake: {expiry: {short: {future: 1}}}}}
  - name: the holds cannot be read
    expect: unknown
    change: {buckets: {lake: {expiry: {short: {problem: {cause: denied, remedy: Grant.}}}}}}
  - name: the bucket cannot be listed
    expect: unknown
    change: {buckets: {lake: {source: {status: failed}}}}
