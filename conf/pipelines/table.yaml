# From a parallel corpus to a lower-cased system that Moses can load: word links, key-word pairs and tables.
#
#   tenor run PIPELINE.yaml --set input=europarl/ --set phrases.lm=lm.bin
vars:
  input:      # A file, folder, archive or glob with both languages.
  work: work
  src: en
  tgt: fr

steps:
  - ingest: {input: $input, src: $src, tgt: $tgt, out: $work/corpus}
  - clean: {out: $work/clean}
  - align: {out: $work/aligned}
  - augment:
      rate: 0.1
      out: $work/augmented
  - phrases:
      src-factors: lower
      tgt-factors: lower
      out: $work/table
