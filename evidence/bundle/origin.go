package bundle

import (
	"cmp"
	"net/url"
	"slices"
)

// Origin is the CI job that made a run, by the word of that job's environment.
type Origin struct {
	Trigger string `json:"trigger,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Link    string `json:"link,omitempty"`
}

const pullRequest = "pull_request"

// PullRequest reports whether the job ran on a proposed change.
func (o Origin) PullRequest() bool { return o.Trigger == pullRequest }

// OriginOf reads the variables of GitHub Actions, GitLab, Buildkite, CircleCI and Jenkins.
func OriginOf(env func(string) string) Origin {
	origin := Origin{
		Trigger: cmp.Or(env("GITHUB_EVENT_NAME"), env("CI_PIPELINE_SOURCE"), env("BUILDKITE_SOURCE")),
		Commit:  cmp.Or(env("GITHUB_SHA"), env("CI_COMMIT_SHA"), env("BUILDKITE_COMMIT"), env("CIRCLE_SHA1"), env("GIT_COMMIT")),
	}
	proposals := []string{"pull_request_target", "merge_group", "merge_request_event", "external_pull_request_event"}
	number := cmp.Or(env("CIRCLE_PULL_REQUEST"), env("CHANGE_ID"), env("BUILDKITE_PULL_REQUEST"), "false")
	if slices.Contains(proposals, origin.Trigger) || number != "false" {
		origin.Trigger = pullRequest
	}
	link := cmp.Or(env("CI_JOB_URL"), env("BUILDKITE_BUILD_URL"), env("CIRCLE_BUILD_URL"), env("BUILD_URL"))
	if id := env("GITHUB_RUN_ID"); id != "" {
		link = env("GITHUB_SERVER_URL") + "/" + env("GITHUB_REPOSITORY") + "/actions/runs/" + id
	}
	if parsed, err := url.Parse(link); err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") {
		parsed.User, parsed.RawQuery = nil, "" // either may hold a credential
		origin.Link = parsed.String()
	}
	return origin
}
