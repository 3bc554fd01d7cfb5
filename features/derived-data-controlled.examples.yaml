snapshot:
  config:
    postgres: {main: {subjects: {user: {erasures: SELECT 1}}}}
    aggregates: {sales: {source: main, query: SELECT 2, min_cell_size: 10}}
    feature_sets: {users: {source: main, query: SELECT 3, max_age: 1d}}
    training_sets: {churn: {source: main, query: SELECT 4, max_age: 3mo, subject: user, retrain_within: 30d}}
examples:
  - {name: each at its bound, expect: pass, answers: [0, 0, "2026-05-31T00:00:00Z", 0, "2026-03-01T00:00:00Z", "2026-05-02T00:00:00Z"]}
  - {name: each just past it, expect: fail, answers: [1, 0, "2026-05-30T23:59:59Z", 0, "2026-02-28T23:59:59Z", "2026-05-01T23:59:59Z"]}
  - {name: a feature with no time, expect: fail, answers: [0, 1, "2026-05-31T00:00:00Z", 0, "2026-03-01T00:00:00Z", "2026-05-02T00:00:00Z"]}
  - {name: nothing was read, expect: unknown, answers: [null, null, null, null, null, null]}
