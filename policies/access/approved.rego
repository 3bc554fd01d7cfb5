package assay.access

import data.assay.roles
import data.assay.verdict

_approvals[source] := db.access if some source, db in input.config.postgres

has_approvals := count(_approvals) > 0

_facts(member) := input.postgres[member.source].access

_within_reach[source] := roles.within_reach(input.postgres[source].access.roles) if some source, _ in _approvals

# Every role but PostgreSQL's own. A database whose roles were not read stands in for them, and gets no answer.
database_roles[concat("/", [source, name])] := {"source": source, "name": name, "role": role} if {
	some source, _ in _approvals
	some name, role in input.postgres[source].access.roles
	not startswith(name, "pg_")
}

database_roles[source] := {"source": source} if {
	some source, _ in _approvals
	not input.postgres[source].access.roles
}

logins[subject] := member if {
	some subject, member in database_roles
	not _cannot_log_in(member)
}

_cannot_log_in(member) if {
	member.role
	not member.role.login
}

_approved(member, role, setting) := {item | some item in _approvals[member.source].roles[role][setting]}

# One line of the access review.
_reviewed(answer, member, thing, privilege, via) := verdict.more(answer, {
	"check": concat(" ", [privilege, thing]),
	"file": input.config.file,
	"line": object.get(_approvals[member.source], ["roles", member.name, "line"], object.get(_approvals[member.source], "line", 0)),
	"labels": {
		"view": "access", "role": member.name, "object": thing, "privilege": privilege, "via": via,
		"approved": {"pass": "yes", "fail": "no"}[answer.status],
	},
})

_or_else(answers, seen) := answers if count(answers) > 0

else := {verdict.pass(seen)}

# METADATA
# title: every role that can log in is approved for the classified data within its reach
# description: >-
#   Follows PUBLIC, memberships, ownership, column grants, views and the predefined roles. An approval of a role
#   holds for its members too.
# custom:
#   population: logins
#   applies: has_approvals
#   needs: [postgres.access.roles, postgres.access.grants]
privileges_approved(member, _) := verdict.unknown("no table or column has a class", "Classify the data first.") if {
	count(_facts(member).classes) == 0
} else := _or_else(answers, "it reaches no classified data") if {
	classes := _facts(member).classes
	reach := _within_reach[member.source][member.name]
	every data_class in classes {
		data_class.relations
		data_class.read
		data_class.write
	}
	answers := {_privilege(member, class, privilege, given) |
		some class, data_class in classes
		some privilege in ["read", "write"]
		given := _given(member, reach, data_class, privilege)
		count(given) > 0
	}
}

# By role within reach, the relations of a class that it may read or write.
_given(member, reach, data_class, privilege) := {role: relations |
	some role in reach
	relations := _relations(member, role, data_class, privilege)
}

_relations(member, role, data_class, privilege) := data_class.relations if {
	_facts(member).roles[role].superuser
} else := data_class.relations if {
	role == {"read": "pg_read_all_data", "write": "pg_write_all_data"}[privilege]
} else := object.get(data_class, privilege, {})[role]

_privilege(member, class, privilege, given) := _reviewed(answer, member, class, privilege, via) if {
	reach := _within_reach[member.source][member.name]
	approved := union({_approved(member, role, privilege) | some role in reach})
	whole := {role | some role in reach; "superuser" in _approved(member, role, "attributes")} | (approved & {class})
	relations := {name | some names in given; some name in names}
	beyond := {name | count(whole) == 0; some name in (relations - approved)}
	via := concat(", ", {_via(member, role) | some role, _ in given})
	answer := _judged(sprintf("%s may %s %s data, by way of %s", [member.name, privilege, class, via]), privilege, relations, beyond)
}

_via(member, role) := "itself" if role == member.name

else := "PUBLIC" if role == "public"

else := role

_judged(seen, _, relations, beyond) := verdict.pass(sprintf("%s, in %s", [seen, verdict.counted(count(relations), "relation")])) if {
	count(beyond) == 0
}

_judged(seen, privilege, _, beyond) := verdict.fail(
	"only approved access",
	sprintf("%s, without approval in %s: %s", [seen, verdict.counted(count(beyond), "relation"), concat(", ", array.slice(sort(beyond), 0, 10))]),
	sprintf("Revoke it, or add the class or the tables to %s in the role's block.", [privilege]),
) if {
	count(beyond) > 0
}

# METADATA
# title: every role's memberships are approved
# description: Holds each membership that a role can use, or grant, against member_of in its block.
# custom:
#   population: database_roles
#   applies: has_approvals
#   needs: [postgres.access.roles]
memberships_approved(member, _) := _or_else(answers, "it is a member of no role") if {
	member.role
	answers := {_reviewed(_membership(member, m.role), member, m.role, "member", "itself") |
		some m in member.role.member_of
		m.role != "pg_database_owner"
	}
}

_membership(member, role) := verdict.pass(sprintf("its membership of %s is approved", [role])) if {
	role in _approved(member, member.name, "member_of")
} else := verdict.more(
	verdict.fail("only approved memberships", sprintf("it is a member of %s", [role]), "Revoke it, or add it to member_of in the role's block."),
	{"sql": sprintf("REVOKE %s FROM %s;", [_quoted(member, role), _quoted(member, member.name)])},
)

_quoted(member, role) := object.get(_facts(member).roles, [role, "quoted"], role)

# METADATA
# title: every superuser, and every role that bypasses row security, creates roles or replicates, is approved as such
# description: Holds each role's attributes against those in its block. An approved superuser may have them all.
# custom:
#   population: database_roles
#   applies: has_approvals
#   needs: [postgres.access.roles]
attributes_approved(member, _) := _or_else(answers, "it has no special attribute") if {
	member.role
	answers := {_reviewed(_attribute(member, attribute, keyword), member, "cluster", keyword, "itself") |
		some attribute, keyword in {"superuser": "SUPERUSER", "bypass_rls": "BYPASSRLS", "create_role": "CREATEROLE", "replication": "REPLICATION"}
		object.get(member.role, attribute, false)
		_stands_out(member.role, attribute)
	}
}

_stands_out(_, attribute) if attribute == "superuser"

_stands_out(role, _) if not role.superuser

_attribute(member, attribute, keyword) := verdict.pass(sprintf("%s is approved", [keyword])) if {
	count({attribute, "superuser"} & _approved(member, member.name, "attributes")) > 0
} else := verdict.more(
	verdict.fail("only approved attributes", sprintf("it has %s", [keyword]), sprintf("Remove it, or add %q to attributes in the role's block.", [attribute])),
	{"sql": sprintf("ALTER ROLE %s NO%s;", [_quoted(member, member.name), keyword])},
)
