# Which triggers and rules hold against the application.
package assay.appendonly

# Why a trigger or a rule may not fire. Undefined if it always does.
_silenced(env, guard) := "it fires only on a replica" if {
	guard.fires == "replica"
} else := "session_replication_role switches it off" if {
	guard.fires == "origin"
	_replica(env)
} else := "it has a condition" if {
	guard.conditional
}

# Why a trigger on the operation does not stop it. Undefined if it does.
_weakness(env, name, trigger, operation) := "its function does not always refuse" if {
	not _refuses(env, trigger, operation)
} else := why if {
	why := _silenced(env, trigger)
} else := "it covers only some columns" if {
	operation == "UPDATE"
	trigger.some_columns
} else := why if {
	why := _removable(env, name, trigger)
} else := "its test of TG_OP can be subverted, as its function has no fixed search_path" if {
	function := _function(env, trigger.function)
	function.compares
	_creates(env)
	not _catalog_first(function)
}

_refuses(env, trigger, operation) if _function(env, trigger.function).refuses[operation] == "raises"

_refuses(env, trigger, operation) if {
	_function(env, trigger.function).refuses[operation] == "skips"
	trigger.row
	trigger.timing == "before"
}

_catalog_first(function) if {
	path := function.search_path
	not "pg_catalog" in array.slice(path, 1, count(path))
}

_removable(env, name, trigger) := sprintf("%s owns %s", [keeper.role, keeper.what]) if {
	keeper := array.concat(_kept(env, _relation(env, name)), _kept(env, _function(env, trigger.function)))[0]
} else := "the TRIGGER privilege can replace it" if {
	some holder in ({name} | {ancestor | trigger.cloned; some ancestor in _relation(env, name).ancestors})
	_pooled(env, _relation(env, holder).grants.TRIGGER)
}

# The triggers on a relation that stop the operation.
_guards(env, name, operation) := {trigger |
	some trigger in _relation(env, name).triggers
	operation in trigger.events
	trigger.timing != "instead"
	_refuses(env, trigger, operation)
	not _weakness(env, name, trigger, operation)
}

# Whether a rule always takes the statement's place.
_replaced(env, statement) if {
	some rule in _relation(env, statement.on).rules
	rule.event == statement.op
	rule.instead
	not _silenced(env, rule)
	count(_kept(env, rule)) == 0
}

# Whether a view's trigger does.
_diverted(env, statement) if {
	some trigger in _relation(env, statement.on).triggers
	trigger.timing == "instead"
	statement.op in trigger.events
	_function(env, trigger.function)
	not _removable(env, statement.on, trigger)
}

# Whether a trigger keeps a statement from changing the rows of one of the tables that it reaches.
_stopped(env, statement, _) if {
	some trigger in _guards(env, statement.on, statement.op)
	not trigger.row
}

_stopped(env, statement, target) if {
	statement.op == "TRUNCATE"
	count(_guards(env, target, "TRUNCATE")) > 0
}

_stopped(env, statement, target) if {
	some trigger in _guards(env, target, statement.op)
	trigger.row
	not _moves_past(env, statement, target, trigger)
}

# A row that an UPDATE moves to another partition is deleted from its own, and fires no AFTER UPDATE trigger.
_moves_past(env, statement, target, trigger) if {
	trigger.timing == "after"
	count(_events(env, statement, target)) > 1
	count({guard | some guard in _guards(env, target, "DELETE"); guard.row}) == 0
}

_events(env, statement, target) := {"INSERT", "UPDATE", "DELETE"} if {
	statement.op == "UPDATE"
	target != statement.on
	_relation(env, target).partition
} else := {statement.op}

# Why each thing that looks like a guard did not hold, as steps of a path.
_breaches(env, statement, target) := {sprintf("past trigger %s (%s)", [trigger.name, _weakness(env, target, trigger, statement.op)]) |
	some trigger in _relation(env, target).triggers
	statement.op in trigger.events
} | {sprintf("past rule %s (%s)", [rule.name, _silenced(env, rule)]) |
	some rule in _relation(env, statement.on).rules
	rule.event == statement.op
	rule.instead
}
