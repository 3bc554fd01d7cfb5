# Subscriptions that push messages to a URL, past every firewall.
package assay.egress

import data.assay.tf

subscription_rules := [{"at": at, "terms": allowing([]), "targets": [_url_target(url)]} |
	some type in ["google_pubsub_subscription", "aws_sns_topic_subscription"]
	some at in declared(type)
	not says(at.values, "protocol", {"sqs", "lambda", "firehose", "application", "email", "email-json", "sms"})
	some url in _urls(at)
]

_urls(at) := [tf.value(at.values, "endpoint")] if at.type == "aws_sns_topic_subscription"

else := values_at(at.values, ["push_config.push_endpoint"])

_url_target(url) := {"own": url["$ref"]} if _is_own(url)

else := {"own": url["$parts"][0]["$ref"]} if {
	_is_own(url["$parts"][0])
	startswith(tf.text(url["$parts"][1]), "/")
} else := url if tf.unknown(url)

else := regex.replace(tf.text(url), `^https?://(?:[^/?#\\]*@)?([^/?#:\\]+).*$`, "$1")

# The address of one of the system's own services. Other resources give out a vendor's, or a secret's value.
_is_own(url) if {
	some type in knowledge.own_services
	regex.match(sprintf(`(^|[.:])%s\.[^.\[]+(\[.*\])?$`, [type]), url["$ref"])
}
