# Results derived from the ledger. No stage rotates items or needs a key.
stages:
  results:
    # `evalrefresh init` links the command into .evalrefresh/, for shells that do not have it.
    cmd: env PATH="$PATH:.evalrefresh" evalrefresh results
    deps:
      - evalsets/ledger
    outs:
      - results/metrics.json:
          cache: false
      - results/scores.csv:
          cache: false
      - results/gate.csv:
          cache: false

metrics:
  - results/metrics.json

plots:
  - results/scores.csv:
      title: Scores with 95% intervals
      template: plots/scores.json
      x: release
      y: score
  - results/gate.csv:
      title: Upper bound on the SD of form scores
      template: bar_horizontal
      x: form_sd_upper
      y: release
