"""Detection quality: beside its peers, under stress, and in the TDT paper's experiment."""
