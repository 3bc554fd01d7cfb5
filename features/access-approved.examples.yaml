snapshot:
  config: {postgres: {main: {access: {roles: {app: {read: [regulated]}}}}}}
  postgres:
    main:
      access:
        roles: {app: {login: true}}
        classes:
          regulated: {relations: [public.users], read: {app: [public.users]}, write: {}}
examples:
  - {name: the application reads what it may, expect: pass}
  - name: everyone may write
    expect: fail
    change: {postgres: {main: {access: {classes: {regulated: {write: {public: [public.users]}}}}}}}
  - name: an unapproved membership
    expect: fail
    change: {postgres: {main: {access: {roles: {app: {member_of: [{role: support, set: true}]}, support: {}}}}}}
  - name: an unapproved bypass of row security
    expect: fail
    change: {postgres: {main: {access: {roles: {app: {bypass_rls: true}}}}}}
  - name: the roles were not read
    expect: unknown
    change: {postgres: {main: {access: {roles: null}}}}
