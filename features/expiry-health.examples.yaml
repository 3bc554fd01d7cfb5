snapshot:
  config:
    classes: {short: {max_age: 90d}}
    postgres: {main: {}}
  postgres:
    main:
      relations:
        public.events: {declared: {class: short}}
      retention:
        tables: {public.events: {dead: {dead: 20000, live: 500000}}}
        cleanup: {hidden: 0}
examples:
  - {name: vacuum keeps up, expect: pass}
  - name: a bulk expiry left bloat
    expect: fail
    change: {postgres: {main: {retention: {tables: {public.events: {dead: {live: 100}}}}}}}
  - name: a transaction has been open for a day
    expect: fail
    change: {postgres: {main: {retention: {cleanup: {blockers: [{kind: transaction, name: "", seconds: 86400}]}}}}}
  - name: an abandoned slot
    expect: fail
    change: {postgres: {main: {retention: {cleanup: {blockers: [{kind: slot, name: old_replica, inactive: true}]}}}}}
  - name: a detached partition was kept
    expect: fail
    change: {postgres: {main: {relations: {public.events_2020: {declared: {class: short}, governor: {relation: public.events, why: detached}}}}}}
  - name: other roles' transactions are hidden
    expect: unknown
    change: {postgres: {main: {retention: {cleanup: {hidden: 2}}}}}
  - name: only proposed
    expect: unknown
    change: {postgres: {main: {relations: {public.events: {declared: {proposed: true}}}}}}
