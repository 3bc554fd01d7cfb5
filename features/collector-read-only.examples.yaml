snapshot:
  config: {postgres: {main: {}}}
  postgres:
    main: {server: {role: assay}, collector: {powers: [], unbounded: {}}}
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
  - name: a definer function that may do anything
    expect: unknown
    change: {postgres: {main: {collector: {unbounded: {public.run(text): "public.run(text): it runs dynamic SQL"}}}}}
  - name: not read
    expect: unknown
    change: {postgres: {main: {collector: null}}}
