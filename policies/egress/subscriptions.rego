# Subscriptions that push messages to a URL, past every firewall.
package assay.egress

import data.assay.tf

rules contains {"at": at, "allow": true, "targets": _url_targets(url)} if {
	some at in declared("google_pubsub_subscription")
	some url in tf.list(at.values, "push_config.push_endpoint")
}

rules contains {"at": at, "allow": true, "targets": _url_targets(tf.value(at.values, "endpoint"))} if {
	some at in declared("aws_sns_topic_subscription")
	not says(at.values, "protocol", {"sqs", "lambda", "firehose", "application", "email", "email-json", "sms"})
}

# A URL that another resource of the source gives out is the system's own.
_url_targets(url) := [] if url["$ref"]

else := [url] if tf.unknown(url)

else := [regex.replace(tf.text(url), `^https?://(?:[^/?#]*@)?([^/?#:]+).*$`, "$1")]
