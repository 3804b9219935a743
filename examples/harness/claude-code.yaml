# Claude Code as the agent. It needs capabilities.yaml, and a Model whose api is Anthropic, labelled as below.
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata:
  name: claude-code
spec:
  task: Count the words of "agents think in capabilities".
  capabilities: [text.words]
  output:
    type: object
    required: [words]
    properties:
      words: {type: integer}
  budget: {calls: 10, turns: 20, tokens: 500000, time: 5m}
  successCriteria:
    - name: counted
      expect: result.words == 4
  plan:
    agent:
      model:
        selector:
          matchLabels: {harness: claude-code}
      container:
        image: localhost/claude-code:dev # npm's @anthropic-ai/claude-code, and bash
        command:
          - claude
          - --print
          - --bare # No hooks, plugins or memory from the workspace.
          - --no-session-persistence
          - --model=$(REMIT_MODEL)
          - --tools=Bash,Read,Edit
          - --allowed-tools=Bash,Read,Edit # The pod is the sandbox, and nobody is there to ask.
          - --permission-mode=dontAsk
        env: # Remit sets ANTHROPIC_BASE_URL, and ANTHROPIC_API_KEY to a key that is made for the run.
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
          DISABLE_AUTOUPDATER: "1"
          DISABLE_ERROR_REPORTING: "1"
          DISABLE_TELEMETRY: "1"
