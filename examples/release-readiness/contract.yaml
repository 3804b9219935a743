# What the work needs, and what counts as success. It names no tool and no protocol.
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata:
  name: release-readiness
spec:
  task: Check that a repository is ready to be released.
  input:
    type: object
    properties:
      version: {type: string, default: Unreleased, description: The heading that the changelog must have.}
  capabilities: [repository.files, repository.log, repository.read, repository.search]
  constraints:
    - name: read-only
      description: Change nothing.
      deny: call.effect != 'Read'
  budget: {calls: 20, time: 2m}
  plan:
    steps:
      - name: commits
        call: repository.log
      - name: licenceFiles
        call: repository.files
        with: {patterns: ["LICENSE*", "COPYING*"]}
      - name: changelogFiles
        call: repository.files
        with: {patterns: [CHANGELOG.md]}
      - name: licences
        call: repository.read
        forEach: steps.licenceFiles
        with: {path: "${item}"}
      - name: changelog
        call: repository.read
        when: size(steps.changelogFiles) > 0
        with: {path: CHANGELOG.md}
    result:
      head: ${steps.commits[0].subject}
      licences: ${steps.licences.map(text, text.trim().split('\n')[0].trim())}
      releases: >-
        ${steps.changelog == null ? [] :
        steps.changelog.split('\n').filter(line, line.startsWith('## ')).map(line, line.substring(3).trim())}
      unfinished: ${steps.commits.map(c, c.subject).filter(s, s.matches('^(fixup!|squash!|WIP)'))}
  successCriteria:
    - name: has-licence
      expect: size(result.licences) > 0
    - name: changelog-covers-version
      expect: result.releases.exists(heading, heading.contains(input.version))
    - name: no-unfinished-commits
      expect: size(result.unfinished) == 0
    - name: no-conflict-markers
      check:
        call: repository.search
        with: {pattern: "^(<{7}|>{7}) "}
      expect: size(check) == 0
