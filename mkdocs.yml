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
      - environments/correlation.md
      - environments/caching.md
      - environments/mobile.md
      - environments/dynamic.md
  - Agents:
      - agents/rules.md
      - agents/papers.md
      - agents/factored.md
      - agents/deep.md
      - planner.md
      - own-agent.md
      - trainers.md
  - Experiments:
      - sweeps.md
      - your-data.md
      - head-traces.md
      - pictures.md
  - Results:
      - leaderboard.md
      - reproduction.md
      - speed.md
  - architecture.md
