"""From events to rows: `writer` decodes a batch, `projection` folds it, and `changes` stores it."""
