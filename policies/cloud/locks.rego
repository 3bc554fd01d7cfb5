# Write-once storage.
package assay.protection

import data.assay.demand
import data.assay.spans
import data.assay.stores
import data.assay.verdict

# METADATA
# title: every archive of a write-once class is locked for as long as its floor
# description: New data cannot be changed or removed until min_age, under a lock that nobody can lift.
# custom: {population: data.assay.stores.population, applies: has_write_once, needs: [terraform], asks: lock_asks}
locked(member, _) := demand.placed(member, _locked(demand.view(member.store, _write_once)))

_locked(store) := [answer] if answer := demand.obstacle(store)

else := demand.settled(store, {name: array.concat([_lock_of(store, name)], demand.strays(store)) | some name in store.classes})

_write_once := _wanted("locks", "write_once", _setting("write_once"))

has_write_once := demand.made(_write_once)

lock_asks := stores.asks(["locks"]) if has_write_once

_lock_of(store, name) := verdict.excluded("Its destination is judged by its class.") if stores.specs[store.type].kind == "route"

else := _lock(periods(store, "locks") - {0}, _floor(input.config.classes[name]))

_floor(class) := known if known := spans.longest(class.min_age)

else := 0

# Where there are several locks, one may overwrite another, so the shortest counts.
_lock(locks, least) := verdict.fail("a locked period", "it has no lock that cannot be lifted", _lock_remedy) if {
	true in {count(locks) == 0, "none" in locks}
} else := verdict.fail(concat(" ", ["at least", spans.text(least)]), _lock_text(min(locks)), _lock_remedy) if {
	is_number(min(locks))
	min(locks) < least
} else := demand.unknown(max(locks)) if is_object(max(locks))

else := verdict.pass(_lock_text(min(locks)))

_lock_text(seconds) := concat(" ", ["it is locked for", spans.text(seconds)])

_lock_remedy := "Use a default retention in COMPLIANCE mode on AWS, or a locked policy on Google Cloud and Azure, as long as min_age."
