"""The first stage: input records in, analysed records and dead letters out."""
