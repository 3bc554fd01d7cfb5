# Backups exist, and expire.
package assay.protection

import data.assay.demand
import data.assay.expiry
import data.assay.spans
import data.assay.stores

# A copy need not be backed up in its turn.
_backed_up(topic, names) := object.union(_wanted(topic, "such backups", names), {"flows": "upward"})

# METADATA
# title: every cloud store of a class with backups is backed up
# description: Databases and disks have backups, and buckets keep versions. Replicas, queues, caches and logs are left out.
# custom: {population: data.assay.stores.population, applies: has_backups, needs: [terraform], asks: backup_asks}
backed_up(member, _) := demand.placed(member, _checked(demand.view(member.store, _backups)))

_backups := _backed_up("backups", _setting("backups"))

has_backups := demand.made(_backups)

backup_asks := stores.asks(["backups", "point_in_time"]) if has_backups

# METADATA
# title: every cloud store of a class with point-in-time backups recovers to any moment
# description: The store keeps a continuous log, or every version.
# custom: {population: data.assay.stores.population, applies: has_point_in_time, needs: [terraform], asks: backup_asks}
recovers(member, _) := demand.placed(member, _checked(demand.view(member.store, _point_in_time)))

_point_in_time := _backed_up("point_in_time", {name | some name, class in input.config.classes; class.backups == "point_in_time"})

has_point_in_time := demand.made(_point_in_time)

# METADATA
# title: every backup expires sooner than the longest ceiling
# description: The backups of classes with backups end before the longest max_age of any class.
# custom: {population: data.assay.stores.population, applies: has_backup_ceiling, needs: [terraform], asks: data.assay.expiry.asks}
backups_expire(member, _) := demand.placed(member, _backups_expire(demand.view(member.store, _backup_ages)))

_backups_expire(store) := [answer] if answer := demand.obstacle(store)

else := demand.settled(store, {name: [expiry.judged(kept, _backup_limit)] | some name in store.classes}) if {
	kept := [lifetime | some lifetime in expiry.lifetimes(store); _is_backup(lifetime)]
}

_is_backup(lifetime) if lifetime.backup

_is_backup(lifetime) if lifetime.copy == "old versions"

_backup_ages := _wanted("lifetimes", "backups", {name | _backup_limit; some name in _setting("backups")})

_backup_limit := {"seconds": ceiling - 1, "text": sprintf("less than the longest ceiling, %s", [spans.text(ceiling)])} if {
	ceiling := max({spans.shortest(class.max_age) | some class in input.config.classes})
}

has_backup_ceiling := demand.made(_backup_ages)
