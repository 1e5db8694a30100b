# From a parallel corpus to sentiment-factored Moses training files.
#
#   tenor run PIPELINE.yaml --set input=europarl/ --set work=work
#
# A step that names no corpus takes the one before it. Paths are as on the command line.
vars:
  input:      # A file, folder, archive or glob with both languages.
  work: work
  src: en
  tgt: fr

steps:
  - ingest:
      input: $input
      src: $src
      tgt: $tgt
      out: $work/corpus
  - annotate:
      factors: sentiment
      out: $work/annotated
  - clean:
      max-length: 80
      out: $work/clean
  - export:
      out: $work/moses
