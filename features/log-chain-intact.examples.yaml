snapshot:
  config: {postgres: {main: {}}}
  postgres:
    main:
      relations:
        public.log: {declared: {chain: {expression: "sha256(chain.previous || t.body)"}}}
      logs:
        chains:
          public.log: {counts: {rows: 100, chains: 1, wrong: 0, unlinked: 0, tied: 0, anchors: 1}}
examples:
  - {name: every hash computes, expect: pass}
  - name: one does not
    expect: fail
    change: {postgres: {main: {logs: {chains: {public.log: {counts: {wrong: 1, first_bad: 40}}}}}}}
  - name: the order is ambiguous
    expect: unknown
    change: {postgres: {main: {logs: {chains: {public.log: {counts: {tied: 2}}}}}}}
