# Backups, write-once storage, encryption and key rotation.
package assay.protection

import data.assay.demand
import data.assay.expiry
import data.assay.settings
import data.assay.spans
import data.assay.stores
import data.assay.tf
import data.assay.verdict

_wanted(topic, setting, names) := {"topic": topic, "setting": setting, "classes": names, "flows": "all"}

_setting(setting) := {name | some name, class in input.config.classes; class[setting]}

# A copy need not be backed up in its turn.
_backed_up(topic, names) := object.union(_wanted(topic, "such backups", names), {"flows": "upward"})

# A step whose answer is the same for every class that asks.
_checked(store, wanted, wording) := [answer] if answer := demand.obstacle(store, wanted)

else := demand.settled(store, wanted, {name: [_check(store, wanted.topic, wording)] | some name in demand.classes(store, wanted)})

_check(store, topic, wording) := _worded(settings.holds(store, check), wording, object.get({"check": check}, ["check", "remedy"], "")) if {
	check := stores.specs[store.type][topic]
}

_worded(truth, wording, remedy) := verdict.pass(wording[0]) if truth == true

else := verdict.fail(wording[0], wording[1], remedy) if truth == false

else := demand.unknown(truth)

# METADATA
# title: every cloud store of a class with backups is backed up
# description: Databases and disks have backups, and buckets keep versions. Replicas, queues, caches and logs are left out.
# custom: {population: data.assay.stores.population, applies: has_backups, needs: [terraform], asks: backup_asks}
backed_up(member, _) := demand.placed(member, _checked(member.store, _backups, ["it is backed up", "it has no backups"]))

_backups := _backed_up("backups", _setting("backups"))

has_backups := demand.made(_backups)

backup_asks := stores.asks(["backups", "point_in_time"]) if has_backups

# METADATA
# title: every cloud store of a class with point-in-time backups recovers to any moment
# description: The store keeps a continuous log, or every version.
# custom: {population: data.assay.stores.population, applies: has_point_in_time, needs: [terraform], asks: backup_asks}
recovers(member, _) := demand.placed(member, _checked(member.store, _point_in_time, ["it recovers to a point in time", "it cannot recover to a point in time"]))

_point_in_time := _backed_up("point_in_time", {name | some name, class in input.config.classes; class.backups == "point_in_time"})

has_point_in_time := demand.made(_point_in_time)

# METADATA
# title: every backup expires sooner than the longest ceiling
# description: The backups of classes with backups end before the longest max_age of any class.
# custom: {population: data.assay.stores.population, applies: has_backup_ceiling, needs: [terraform], asks: data.assay.expiry.asks}
backups_expire(member, _) := demand.placed(member, _backups_expire(member.store))

_backups_expire(store) := [answer] if answer := demand.obstacle(store, _backup_ages)

else := demand.settled(store, _backup_ages, {name: [expiry.judged(kept, _backup_limit)] | some name in demand.classes(store, _backup_ages)}) if {
	kept := [lifetime | some lifetime in expiry.lifetimes(store); _is_backup(lifetime)]
}

_is_backup(lifetime) if lifetime.backup

_is_backup(lifetime) if lifetime.copy == "old versions"

_backup_ages := _wanted("lifetimes", "backups", {name | _backup_limit; some name in _setting("backups")})

_backup_limit := {"seconds": ceiling - 1, "text": concat(" ", ["backups kept for less than the longest ceiling,", spans.text(ceiling)])} if {
	ceiling := max({spans.shortest(class.max_age) | some class in input.config.classes})
}

has_backup_ceiling := demand.made(_backup_ages)

# METADATA
# title: every archive of a write-once class is locked for as long as its floor
# description: New data cannot be changed or removed until min_age, under a lock that nobody can lift.
# custom: {population: data.assay.stores.population, applies: has_write_once, needs: [terraform], asks: lock_asks}
locked(member, _) := demand.placed(member, _locked(member.store))

_locked(store) := [answer] if answer := demand.obstacle(store, _write_once)

else := demand.settled(store, _write_once, {name: array.concat([_lock_of(store, name)], demand.strays(store, "locks")) |
	some name in demand.classes(store, _write_once)
})

_write_once := _wanted("locks", "write_once", _setting("write_once"))

has_write_once := demand.made(_write_once)

lock_asks := stores.asks(["locks"]) if has_write_once

# The periods that the readings of a topic give: seconds or markers.
periods(store, topic) := {_period(found, reading) | some reading in stores.specs[store.type][topic]; some found in settings.read(store, reading)}

_period(found, reading) := known if known := spans.seconds(found, object.get(reading, "unit", "days"))

else := spans.doubt(found)

_lock_of(store, name) := verdict.excluded("Its destination is judged by its class.") if stores.specs[store.type].kind == "route"

else := _lock(periods(store, "locks") - {0}, _floor(input.config.classes[name]))

_floor(class) := known if known := spans.longest(class.min_age)

else := 0

# Where there are several locks, one may overwrite another, so the shortest counts.
_lock(locks, least) := verdict.fail(expected, "it has no lock that cannot be lifted", _lock_remedy) if {
	count(locks) == 0
	expected := "a locked retention period"
} else := verdict.fail(concat(" ", ["at least", spans.text(least)]), concat(" ", ["it is locked for", spans.text(min(locks))]), _lock_remedy) if {
	is_number(min(locks))
	min(locks) < least
} else := demand.unknown(max(locks)) if is_object(max(locks))

else := verdict.pass(concat(" ", ["it is locked for", spans.text(min(locks))]))

_lock_remedy := "Use a default retention in COMPLIANCE mode on AWS, or a locked policy on Google Cloud and Azure, as long as min_age."

# METADATA
# title: every cloud store of a class that needs it is encrypted at rest
# description: By its settings or by its provider's default. A personal class needs it unless it sets encrypt_at_rest = false.
# custom: {population: data.assay.stores.population, applies: has_at_rest, needs: [terraform], asks: at_rest_asks}
encrypted(member, _) := demand.placed(member, _checked(member.store, _at_rest, ["it is encrypted at rest", "it is not encrypted at rest"]))

_at_rest := _wanted("at_rest", "encrypt_at_rest", _setting("customer_key") | {name |
	some name, class in input.config.classes
	object.get(class, "encrypt_at_rest", object.get(class, "personal", false))
})

has_at_rest := demand.made(_at_rest)

at_rest_asks := stores.asks(["at_rest"]) if has_at_rest

# METADATA
# title: every cloud store of a class with a customer key names one
# description: The key is neither the provider's own nor one that it manages for the account.
# custom: {population: data.assay.stores.population, applies: has_customer_key, needs: [terraform], asks: key_asks}
has_own_key(member, _) := demand.placed(member, _has_own_key(member.store))

_has_own_key(store) := [answer] if answer := demand.obstacle(store, _customer_key)

else := demand.settled(store, _customer_key, {name: [_worded(keyed(store), wording, remedy)] | some name in demand.classes(store, _customer_key)}) if {
	wording := ["it names a key of the customer's", "it names no key of the customer's"]
	remedy := "Name a customer-managed key in its encryption settings."
}

_customer_key := _wanted("keys", "customer_key", _setting("customer_key"))

has_customer_key := demand.made(_customer_key)

key_asks := stores.asks(["keys", "key_age"]) if true in {has_customer_key, has_rotation}

_keys(store) := [link | some reading in stores.specs[store.type].keys; some link in settings.read(store, reading); link != ""]

# True, false or a marker.
keyed(store) if {
	some link in _keys(store)
	_is_key(link)
} else := known if known := _keys(store)[0]

else := false

_is_key(link) if is_string(link)

_is_key(link) if link["$ref"]

# METADATA
# title: every cloud store of a class that needs it refuses connections without TLS
# description: By its settings, its parameters or its policy, or because the service offers nothing else.
# custom: {population: data.assay.stores.population, applies: has_in_transit, needs: [terraform], asks: in_transit_asks}
refuses_plaintext(member, _) := demand.placed(member, _checked(member.store, _in_transit, ["it insists on TLS", "it accepts connections without TLS, or with an outdated one"]))

_in_transit := _wanted("in_transit", "encrypt_in_transit", _setting("encrypt_in_transit"))

has_in_transit := demand.made(_in_transit)

in_transit_asks := stores.asks(["in_transit"]) if has_in_transit

# METADATA
# title: every key rotates as often as the classes that it protects ask
# description: Each key by its own class, and the keys that each store names by that store's class.
# custom: {population: data.assay.stores.population, applies: has_rotation, needs: [terraform], asks: key_asks}
rotates(member, _) := demand.placed(member, _rotates(member.store, _rotation_of(member.store)))

_rotation_of(store) := object.union(_rotation, {"topic": "key_age"}) if stores.specs[store.type].kind == "key"

else := _rotation

_rotates(store, wanted) := [answer] if answer := demand.obstacle(store, wanted)

else := demand.settled(store, wanted, {name: _rotations(store, wanted.topic, name) | some name in demand.classes(store, wanted)})

_rotation := _wanted("keys", "key_rotation", _setting("key_rotation"))

has_rotation := demand.made(_rotation)

_rotations(store, topic, name) := [_rotated(store, "it", name)] if topic == "key_age"

else := [verdict.excluded("It names no key of the customer's.")] if _keys(store) == []

else := [object.union(_key_rotated(store, link, name), {"check": sprintf("key %d", [i])}) | some i, link in _keys(store)]

_key_rotated(store, link, name) := _rotated(stores.within(store.scope)[id].store, id, name) if {
	ids := tf.targets(store, link, stores.specs[store.type].key_type)
	count(ids) == 1
	some id in ids
} else := demand.unknown(settings.outside(link, "its key"))

_rotated(key, what, name) := demand.unknown(age) if {
	age := max(periods(key, "key_age"))
	is_object(age)
} else := verdict.pass(_rotation_text(key, what)) if {
	max(periods(key, "key_age")) <= spans.longest(input.config.classes[name].key_rotation)
} else := verdict.fail(
	sprintf("a new key at least every %s, as class %s says", [input.config.classes[name].key_rotation.text, name]),
	_rotation_text(key, what), "Turn on the key's automatic rotation, with a period that is short enough.",
)

_rotation_text(key, what) := sprintf("%s never rotates", [what]) if max(periods(key, "key_age")) >= spans.forever

else := sprintf("%s rotates every %s", [what, spans.text(max(periods(key, "key_age")))])
