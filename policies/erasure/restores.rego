package assay.erasure

import data.assay.verdict

# METADATA
# title: every request that an earlier run saw is still in its ledger, expiry aside, on the same cluster and timeline
# description: A restore rolls back the ledger with the data. Each loss is reported under the day on which it was noticed.
# custom: {population: kinds, applies: has_kinds, needs: [postgres.erasure.subjects, postgres.erasure.restores]}
ledger_intact(kind, _) := [_placed(kind, answer) | some answer in array.concat(_requests_stayed(kind), [_same_cluster(kind)])]

_requests_stayed(kind) := _continuity(kind) if kind.declared.erasures

else := []

_same_cluster(kind) := verdict.more(answer, {"part": "cluster"}) if {
	answer := _cluster(input.postgres[kind.source].erasure.cluster)
} else := verdict.more(_unread(kind), {"part": "cluster"})

_continuity(kind) := losses if {
	losses := [verdict.more(_lost(n), {"part": day, "figures": {"lost": n}}) | some day, n in kind.facts.continuity.lost]
	count(losses) > 0
} else := [verdict.pass(sprintf("none of %s has left it", [verdict.counted(kind.facts.continuity.compared, "earlier request")]))] if {
	kind.facts.continuity.basis == "pseudonyms"
} else := [verdict.pass("no earlier run saw this ledger; later ones will be held against this one")] if {
	kind.facts.continuity.basis == "first"
	not input.history.rejected[0]
} else := [_incomparable[kind.facts.continuity.basis]] if {
	kind.facts.continuity.basis != "pseudonyms"
} else := [_unread(kind)]

_lost(n) := verdict.fail(
	"every earlier request in the ledger",
	sprintf("the ledger has lost %s, so a restore may have brought those people back", [verdict.counted(n, "request")]),
	"Put the requests back with their own times, from a record outside the database, and erase again.",
)

_incomparable := {
	"first": verdict.unknown(
		"earlier bundles did not verify, so there is nothing to hold the ledger against",
		"Check them with `assay verify`. The next run compares with this one.",
	),
	"counts": verdict.unknown(
		"the signing key has changed, so the requests could only be counted; no day has fewer",
		"Make sure that no restore took place since the last run. The next run compares them in full.",
	),
	"transient": verdict.unknown(
		"the requests stand in the very rows that erasure deletes, so an erased subject is in no list",
		"Keep the requests in a table of their own, or pseudonymise the row.",
	),
}

# After a restore or a promotion, requests that no run had seen yet may be lost without a trace.
_cluster(cluster) := verdict.pass(concat(" ", ["cluster", cluster.now])) if {
	cluster.now != ""
	object.get(cluster, "before", cluster.now) == cluster.now
} else := verdict.excluded("the collector's role may not read the cluster's identity") if {
	cluster.now == ""
	not cluster.before
} else := verdict.unknown(
	sprintf("the last run read cluster %s, and this one %q: it may have been restored or promoted", [cluster.before, cluster.now]),
	"Check that the ledger has the requests made since the last run, and apply it again. The next run compares with this one.",
)
