# The role that assay itself reads with.
package assay.collector

import data.assay.verdict

databases := {name: db | some name, db in input.postgres; db.server}

has_databases := count([name | some name, _ in input.config.postgres]) > 0

# METADATA
# title: the role that assay reads with can change nothing
# description: Neither it, nor a role that it is a member of, nor PUBLIC owns anything, may write to a relation, or can make roles.
# custom:
#   population: databases
#   applies: has_databases
#   needs: [postgres.collector]
read_only(db, _) := verdict.pass(sprintf("%s can only read", [db.server.role])) if db.collector.powers == []

else := [_writes(power) | some power in db.collector.powers]

_writes(power) := verdict.more(
	verdict.fail("a role that can only read", concat(" ", array.concat([power.role, power.power], _objects(power))), ""),
	{"check": concat(" ", [power.role, power.power])},
)

_objects(power) := [sprintf("(%d, such as %s)", [power.objects, power.first]) | power.objects > 0]
