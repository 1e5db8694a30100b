# Bilingual topics, each document's mixture of them, and a training set with context keywords.
#
#   tenor run PIPELINE.yaml --set input=europarl/
vars:
  input:      # A file, folder, archive or glob with both languages.
  work: work
  src: en
  tgt: fr

steps:
  - ingest: {input: $input, src: $src, tgt: $tgt, out: $work/corpus}
  - topics train:
      topics: 400
      sweeps: 1000
      out: $work/topics
  - topics infer: {topics: $work/topics, out: $work/mixtures}
  - keywords: {topics: $work/topics, out: $work/keywords}
  - clean: {out: $work/clean}
  - export:
      attach-keywords: false   # With true, each source sentence is followed by its keywords.
      out: $work/moses
