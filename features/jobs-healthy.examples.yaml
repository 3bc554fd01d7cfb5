snapshot:
  config:
    terraform: {infra: {}}
    jobs:
      purge: {every: 1d, grace: 2h, source: main, last_success: SELECT max(at) FROM public.runs}
  terraform:
    infra:
      resources:
        google_cloud_scheduler_job:
          job.purge: {values: {name: purge, schedule: 0 3 * * *, paused: false}}
examples:
  - {name: at the end of its grace, expect: pass, answers: ["2026-05-30T22:00:00Z"]}
  - {name: a second later, expect: fail, answers: ["2026-05-30T21:59:59Z"]}
  - {name: a time in the future, expect: unknown, answers: ["2026-06-03T00:00:00Z"]}
  - {name: the query fails, expect: unknown, answers: [null]}
  - name: paused
    expect: fail
    answers: ["2026-05-31T03:00:00Z"]
    change: {terraform: {infra: {resources: {google_cloud_scheduler_job: {job.purge: {values: {paused: "true"}}}}}}}
  - name: a schedule that runs only once
    expect: fail
    answers: ["2026-05-31T03:00:00Z"]
    change: {terraform: {infra: {resources:
      {google_cloud_scheduler_job: null, aws_scheduler_schedule: {job.purge: {values: {name: purge, schedule_expression: "at(2026-05-31T03:00:00)"}}}}}}}
  - name: under another name
    expect: fail
    answers: ["2026-05-31T03:00:00Z"]
    change: {terraform: {infra: {resources: {google_cloud_scheduler_job: {job.purge: {values: {name: digest}}}}}}}
  - name: perhaps paused
    expect: unknown
    answers: ["2026-05-31T03:00:00Z"]
    change: {terraform: {infra: {resources: {google_cloud_scheduler_job: {job.purge: {values: {paused: {$unknown: var.paused}}}}}}}}
