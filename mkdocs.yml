site_name: vr-envs
theme: { name: readthedocs, highlightjs: false }
exclude_docs: |
  *.py
  __pycache__/
validation: { omitted_files: warn, anchors: warn, unrecognized_links: warn }
nav:
  - Quick start: index.md
  - Environments:
      - What they share: environments/common.md
      - environments/streaming.md
      - environments/frames.md
      - environments/correlation.md
      - environments/caching.md
      - environments/mobile.md
      - environments/dynamic.md
      - environments/radio.md
  - Agents:
      - agents/streaming.md
      - agents/rules.md
      - agents/papers.md
      - agents/factored.md
      - agents/deep.md
      - planner.md
      - own-agent.md
      - trainers.md
  - Experiments:
      - sweeps.md
      - training.md
      - reports.md
      - first-paper.md
      - your-data.md
      - environments/xr.md
      - head-traces.md
      - recordings.md
      - pictures.md
  - Results:
      - leaderboard.md
      - reproduction.md
      - speed.md
  - architecture.md
