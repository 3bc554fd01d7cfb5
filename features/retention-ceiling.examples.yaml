snapshot:
  config:
    classes: {short: {max_age: 90d}, brief: {max_age: 7d}}
    postgres: {main: {}}
  postgres:
    main:
      relations:
        public.events: {declared: {class: short, clock: at}}
      retention:
        tables:
          public.events: {ceiling: {overdue: {rows: 0}, no_clock: {rows: 0}, future: {rows: 0}}}
examples:
  - {name: all rows are young, expect: pass}
  - name: one overdue row, which a foreign key pins
    expect: fail
    change:
      postgres:
        main:
          retention:
            tables:
              public.events:
                ceiling: {cutoff: "2026-03-03T00:00:00Z", overdue: {rows: 1, oldest_days: 400.5, sql: SELECT 1}, held: {rows: 2}}
                pins: [{name: notes_event_fkey, table: public.notes, rows: 1}]
  - name: a row with no clock
    expect: fail
    change: {postgres: {main: {retention: {tables: {public.events: {ceiling: {no_clock: {rows: 1}}}}}}}}
  - name: a row from the far future
    expect: unknown
    change: {postgres: {main: {retention: {tables: {public.events: {ceiling: {future: {rows: 1}}}}}}}}
  - name: a column outlives its shorter class
    expect: fail
    change:
      postgres:
        main:
          relations: {public.events: {declared: {columns: {ip: brief}}}}
          retention: {tables: {public.events: {columns: {ip: {overdue: {rows: 3}}}}}}
  - name: a column was not counted
    expect: unknown
    change: {postgres: {main: {relations: {public.events: {declared: {columns: {ip: brief}}}}}}}
  - name: the table has no clock
    expect: fail
    change: {postgres: {main: {relations: {public.events: {declared: {clock: null}}}}}}
  - name: row security hides rows
    expect: unknown
    change: {postgres: {main: {retention: {tables: {public.events: {problem: {cause: row security, remedy: Bypass it.}}}}}}}
  - name: only proposed
    expect: unknown
    change: {postgres: {main: {relations: {public.events: {declared: {proposed: true}}}}}}
  - name: old rows in a table of the same shape
    expect: unknown
    change:
      postgres:
        main:
          relations: {attic.leftover: {resembles: public.events}}
          retention: {tables: {attic.leftover: {ceiling: {overdue: {rows: 1}, no_clock: {rows: 0}, future: {rows: 0}}}}}
  - name: a class has a ceiling, and no table has any class
    expect: unknown
    change: {postgres: {main: {relations: {public.events: {declared: null}}}}}
