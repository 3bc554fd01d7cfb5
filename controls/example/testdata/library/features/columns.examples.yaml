snapshot:
  postgres:
    main:
      relations:
        public.log: {columns: [{name: phase, not_null: true, has_default: false, checked: true}]}
examples:
  - {name: strict, expect: pass, answers: [1]}
  - name: lax
    expect: fail
    answers: [0]
    change: {postgres: {main: {relations: {public.log: {columns: [{name: phase, not_null: false, has_default: true, checked: false}]}}}}}
  - name: renamed
    expect: unknown
    answers: [0]
    change: {postgres: {main: {relations: {public.log: {columns: [{name: stage}]}}}}}
