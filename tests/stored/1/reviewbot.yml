max_shards: 1
model: house
models:
  house: {input_price: 2, output_price: 10, window: 100k}
ignore: ["*.log"]
reviewers:
  go-reviewer: false
  user-persona-reviewer: {base: 250}
paths:
  - {match: tax.py, risk: critical}
links: {policy: count+size, charge: section}
context: {preset: security, total: 16k}
gates: {min_coverage: 50%, min_read: 10%, override_label: agreed}
skip: {labels: [wip]}
meter: {max_extension: 2}
