# Training files, and a test set that is kept out of them and prepared in just the same way.
#
#   tenor run PIPELINE.yaml --set train=europarl/ --set 'test=wit3/*tst2010*'
vars:
  train:      # Each a file, folder, archive or glob with both languages.
  test:
  work: work
  src: en
  tgt: fr

steps:
  - ingest: {input: $test, src: $src, tgt: $tgt, out: $work/test-corpus}
  - ingest: {input: $train, src: $src, tgt: $tgt, out: $work/corpus}
  - clean:
      exclude: $work/test-corpus
      out: $work/clean
  - annotate:
      factors: sentiment,truecase
      out: $work/annotated
  - export:
      src-factors: truecase,sentiment,sentence-sentiment
      tgt-factors: truecase
      out: $work/train
  - export:
      corpus: $work/test-corpus
      like: $work/train
      out: $work/test
