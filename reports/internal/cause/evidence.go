package cause

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// mostLinks bounds each list of [Evidence]. The page lists all files further down.
const mostLinks = 6

// File is a file of the report folder.
type File struct {
	Path  string
	Empty bool
}

// Evidence holds paths from the report folder.
type Evidence struct{ Logs, Manifests, Other []string }

// podLog is a file at evidence/logs/ROLE/POD/CONTAINER.log.
type podLog struct {
	role, pod, path string
	empty           bool
}

// Evidence picks those of files that would confirm the cause.
func (t Trouble) Evidence(files []File) (picked Evidence) {
	likely := t.likely()
	cited, present := map[string]bool{}, map[string]bool{}
	for _, path := range t.Cited {
		cited[path] = true
	}
	for _, file := range files {
		present[file.Path] = true
	}
	add := func(list *[]string, path string) {
		if present[path] && len(*list) < mostLinks && !slices.Contains(*list, path) {
			*list = append(*list, path)
		}
	}
	if t.Custom {
		for _, path := range t.Cited {
			add(&picked.Other, path)
		}
	}

	named := podsNamedIn(t.Message)
	logs := podLogsIn(files)
	if t.OnFiles {
		likely = likely.forFiles(logs)
	}
	for _, log := range t.chooseLogs(logs, named, likely.logs, cited) {
		add(&picked.Logs, log.path)
		named = append(named, log.pod)
	}
	// A pod that never started has a manifest, and no log.
	for _, pod := range named {
		add(&picked.Manifests, t.manifestOf(pod))
	}
	// The pods of a large scale-out must leave room for the manifests that the user can edit.
	picked.Manifests = picked.Manifests[:min(len(picked.Manifests), mostLinks/2)]

	for _, pattern := range likely.files {
		for _, found := range t.matching(path.Join("evidence", pattern)) {
			if path.Ext(found) == ".yaml" {
				add(&picked.Manifests, found)
			} else {
				add(&picked.Other, found)
			}
		}
	}
	return picked
}

// forFiles points c to a stack that is described by files. Its own roles stand for the gateway and the operator, and
// the objects that were applied stand for the service.
func (c cause) forFiles(logs []podLog) cause {
	c.logs, c.files = slices.Clone(c.logs), append(slices.Clone(c.files), fileApplied)
	if !slices.Contains(c.logs, logGateway) && !slices.Contains(c.logs, logOperator) {
		return c
	}
	ofAnyRun := []string{logEngine, logBackend, logPrewarm, logKEDA, logKEDAAdapter, logPlugin}
	const mostRoles = 16 // a report may list any number, and each costs a pass through the logs
	for _, log := range logs {
		if !slices.Contains(ofAnyRun, log.role) && !slices.Contains(c.logs, log.role) && len(c.logs) < mostRoles {
			c.logs = append(c.logs, log.role)
		}
	}
	return c
}

// chooseLogs puts first the logs of the pods that the message names. Of each role that has no such pod, it adds those
// of the pods that the check worked with, unless they are empty.
func (t Trouble) chooseLogs(all []podLog, named, roles []string, cited map[string]bool) []podLog {
	var chosen []podLog
	hasNamedPod := map[string]bool{}
	for _, log := range all {
		if slices.Contains(named, log.pod) {
			chosen = append(chosen, log)
			hasNamedPod[log.role] = true
		}
	}
	for _, role := range roles {
		// These pods come and go, so one that the check did not see would mislead.
		transient := role == logEngine || role == logBackend || role == logGateway && !t.OnFiles
		for _, log := range all {
			tookPart := !transient || cited[t.manifestOf(log.pod)]
			if log.role == role && !hasNamedPod[role] && tookPart && !log.empty {
				chosen = append(chosen, log)
			}
		}
	}
	return chosen
}

// manifestOf is where a run saves a pod that the check worked with.
func (t Trouble) manifestOf(pod string) string {
	return path.Join("evidence", "pods", t.Check, pod+".yaml")
}

// matching returns the check's evidence that a pattern with a * matches, or else the path itself.
func (t Trouble) matching(pattern string) []string {
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	return slices.DeleteFunc(slices.Clone(t.Cited), func(cited string) bool {
		matches, _ := path.Match(pattern, cited)
		return !matches
	})
}

func podLogsIn(files []File) []podLog {
	var logs []podLog
	for _, file := range files {
		below, isLog := strings.CutPrefix(file.Path, "evidence/logs/")
		parts := strings.Split(below, "/")
		if isLog && len(parts) == 3 {
			logs = append(logs, podLog{role: parts[0], pod: parts[1], path: file.Path, empty: file.Empty})
		}
	}
	return logs
}

// podName matches a name with a dash, or one that follows "pod". The runtime level's pod is called "engine", which is
// also a common word.
var podName = regexp.MustCompile(`\bpod ([a-z0-9-]+)|([a-z0-9]+(?:-[a-z0-9]+)+)`)

// podsNamedIn returns the words of a message that could be the names of pods.
func podsNamedIn(message string) []string {
	const most = 100
	var names []string
	for _, match := range podName.FindAllStringSubmatch(message, most) {
		names = append(names, match[1]+match[2])
	}
	return names
}
