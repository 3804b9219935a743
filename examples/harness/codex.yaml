# Codex as the agent. It needs capabilities.yaml, and a Model whose api is OpenAI, labelled as below.
apiVersion: remit.dev/v1alpha1
kind: KnowledgeContract
metadata:
  name: codex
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
          matchLabels: {harness: codex}
      container:
        image: localhost/codex:dev # npm's @openai/codex
        command:
          - codex
          - exec
          - --skip-git-repo-check
          - --ephemeral
          - --ignore-user-config
          - --sandbox=danger-full-access # The pod is the sandbox. Codex's own needs user namespaces.
          - --model=$(REMIT_MODEL)
          - --config=model_provider=remit
          - --config=model_providers.remit={name="Remit", base_url="$(REMIT_MODEL_URL)", env_key="REMIT_MODEL_KEY"}
          - --config=web_search=disabled # The proxy refuses a request that offers it.
          - --config=analytics.enabled=false
          - --config=feedback.enabled=false
          - --config=otel.metrics_exporter=none
          - --config=check_for_update_on_startup=false
          - --disable=plugins
          - --disable=apps
          - --disable=multi_agent
