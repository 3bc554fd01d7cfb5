snapshot:
  config: {postgres: {main: {}}}
  postgres:
    main: {server: {role: assay}, collector: {powers: []}}
examples:
  - {name: it can only read, expect: pass}
  - name: a superuser, and a grant to everyone
    expect: fail
    change:
      postgres:
        main:
          collector:
            powers:
              - {role: assay, power: is a superuser, objects: 0}
              - {role: PUBLIC, power: may write to relations, objects: 2, first: public.notes}
  - name: not read
    expect: unknown
    change: {postgres: {main: {collector: null}}}
