# Scenarios that do not apply to this endpoint. The run fails if any other fails, or if one of these passes.
server:
  # It serves tools alone.
  - completion-complete
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - resources-subscribe
  - resources-unsubscribe
  - logging-set-level
  - tools-call-with-logging
  # A result is one answer of allowlisted fields. Nothing else from a provider is passed on.
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-with-progress
  # It asks a client for one thing, the confirmation form. These script other requests.
  - tools-call-sampling
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
