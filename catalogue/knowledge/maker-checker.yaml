apiVersion: remit.dev/v1alpha1
kind: Knowledge
metadata: {name: maker-checker}
spec:
  type: Blueprint
  description: An agent makes, fresh checks judge, and what they reject goes back for another round.
  whenToUse: An agent's first answer may fall short of the criteria.
  content: |
    Your result is judged by fresh checks, not by your word. Criteria that fail come back to you, twice at most.
  plan:
    agent: {rounds: 2}
