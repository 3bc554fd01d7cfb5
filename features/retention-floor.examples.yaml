snapshot:
  config:
    classes: {statutory: {min_age: 7y}, short: {max_age: 90d}}
    postgres: {main: {}}
  postgres:
    main:
      relations:
        public.invoices: {declared: {class: statutory}}
      retention:
        floors:
          public.invoices: {compared: 1200}
examples:
  - {name: nothing has gone, expect: pass}
  - name: rows have gone
    expect: fail
    change:
      postgres: {main: {retention: {floors: {public.invoices: {loss: {rows: 3, first: "2026-05-01T00:00:00Z", last: "2026-05-02T00:00:00Z"}}}}}}
  - name: a table has gone with its comment
    expect: fail
    change:
      postgres: {main: {retention: {floors: {public.taxes: {loss: {rows: 3, first: "2026-05-01T00:00:00Z", last: "2026-05-01T00:00:00Z"}}}}}}
  - name: the first run
    expect: unknown
    change: {postgres: {main: {retention: {floors: {public.invoices: {compared: null}}}}}}
  - name: equal bounds
    expect: pass
    change: {config: {classes: {statutory: {max_age: 7y}}}}
  - name: 2555 days are less than seven years
    expect: fail
    change: {config: {classes: {statutory: {max_age: 2555d}}}}
  - name: a column has to outlive its row
    expect: fail
    change: {postgres: {main: {relations: {public.invoices: {declared: {class: short, columns: {total: statutory}}}}}}}
  - name: a shorter ceiling cascades
    expect: fail
    change:
      postgres:
        main:
          relations:
            public.invoices: {foreign_keys: [{target: public.orders, on_delete: cascade}]}
            public.orders: {declared: {class: short}}
  - name: a row's own period is shorter
    expect: fail
    change:
      postgres:
        main:
          relations: {public.invoices: {declared: {period: keep_days}}}
          retention: {tables: {public.invoices: {below_floor: {rows: 4}}}}
  - name: the rows' own periods were not read
    expect: unknown
    change: {postgres: {main: {relations: {public.invoices: {declared: {period: keep_days}}}}}}
