snapshot:
  config:
    classes:
      customer: {jurisdictions: [EU]}
    postgres:
      main: {subjects: {user: {deadline: 30d}}}
    subprocessors:
      mailer:
        name: mailer
        region: [eu-west-1]
        classes: [customer]
        deletion_term: 30d
        attestation: SOC 2 Type II
        attestation_expires: "2026-06-01"
examples:
  - {name: "a complete entry, on its attestation's last day", expect: pass}
  - {name: no deletion term, expect: fail, change: {config: {subprocessors: {mailer: {deletion_term: null}}}}}
  - {name: no region, expect: fail, change: {config: {subprocessors: {mailer: {region: null}}}}}
  - {name: no classes, expect: fail, change: {config: {subprocessors: {mailer: {classes: null}}}}}
  - {name: a region that is no place, expect: unknown, change: {config: {subprocessors: {mailer: {region: [Atlantis]}}}}}
  - {name: a month can be 31 days, expect: fail, change: {config: {subprocessors: {mailer: {deletion_term: 1mo}}}}}
  - name: a month is within a month
    expect: pass
    change: {config: {subprocessors: {mailer: {deletion_term: 1mo}}, postgres: {main: {subjects: {user: {deadline: 1mo}}}}}}
  - name: the shortest deadline counts
    expect: fail
    change: {config: {postgres: {main: {subjects: {child: {deadline: 7d}}}}}}
  - {name: no attestation, expect: fail, change: {config: {subprocessors: {mailer: {attestation: null}}}}}
  - {name: it expired yesterday, expect: fail, change: {config: {subprocessors: {mailer: {attestation_expires: "2026-05-31"}}}}}
  - {name: it has no end date, expect: unknown, change: {config: {subprocessors: {mailer: {attestation_expires: null}}}}}
  - {name: London is outside the EU, expect: fail, change: {config: {subprocessors: {mailer: {region: [eu-west-1, eu-west-2]}}}}}
  - {name: a global vendor is outside it too, expect: fail, change: {config: {subprocessors: {mailer: {region: [global]}}}}}
  - {name: standard clauses cover the transfer, expect: pass, change: {config: {subprocessors: {mailer: {region: [US], transfer: scc}}}}}
