# The main job, on a small model-written sample that comes with tenor.
vars:
  work: work/demo

steps:
  - ingest:
      input: "<sample>"
      src: en
      tgt: fr
      out: $work/corpus
  - annotate: {out: $work/annotated}
  - clean: {dedup: true, out: $work/clean}
  - show: {rows: 2}
  - export: {out: $work/moses}
  - show: {rows: 4}
